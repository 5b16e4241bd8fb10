"""The plug-in against PyTorch, and what is said when it or the model is not as it should be."""

import shutil
import subprocess

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from floor_net import EagerNetwork, make_clip, run_eager, run_plugin

torch.set_num_threads(1)


def test_cached_frames_give_what_conv3d_gives_on_the_whole_clip(programs, shipped):
    clip = make_clip(8, 128, 96)
    expected = EagerNetwork(shipped, cached=False)(clip)
    assert expected.min() < 0.1 < 0.9 < expected.max()
    found, _ = run_plugin(programs / "roomcut_floor_net", "frames", shipped, clip, 1)
    np.testing.assert_allclose(found, expected, atol=1e-3)
    np.testing.assert_allclose(run_eager(shipped, clip)[0], expected, atol=1e-3)


def test_a_photo_is_a_stack_of_one(programs, shipped):
    photos = make_clip(2, 64, 96)
    found, _ = run_plugin(programs / "roomcut_floor_net", "photos", shipped, photos, 1)
    np.testing.assert_allclose(found[1:], EagerNetwork(shipped, cached=False)(photos[1:]), atol=1e-3)


def test_the_past_frames_steady_the_mask(programs):
    table = subprocess.check_output([programs / "roomcut_floor_net", "clips", "2"], text=True)
    _, alone, stacked, flicker_alone, flicker_stacked = (
        float(cell.strip(" %")) for cell in table.splitlines()[-1].split("|")[1:-1]
    )
    assert flicker_stacked < 0.9 * flicker_alone
    assert stacked > alone - 0.5


@pytest.mark.parametrize("instructions", ["AVX2", "ALL"])
def test_no_weights_are_reordered_once_warm(programs, shipped, tmp_path, instructions):
    def reorders(frames):
        make_clip(frames, 288, 224).tofile(tmp_path / "rgb")
        call = ["frames", shipped, "1", "288", "224", tmp_path / "rgb", tmp_path / "out"]
        environment = {"ONEDNN_VERBOSE": "1", "ONEDNN_MAX_CPU_ISA": instructions}
        log = subprocess.check_output([programs / "roomcut_floor_net", *call], env=environment, text=True)
        return log.count("exec,cpu,reorder")

    assert reorders(2) == reorders(1) > 0


def refusal(program, model=""):
    done = subprocess.run([program, "clips", "0", model], capture_output=True, text=True, env={})
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensors, notes: tensors.pop("head.bias"), "it lacks the tensor head.bias"),
        (lambda tensors, notes: tensors.update({"head.bias": torch.zeros(5)}), "has the shape [5], not [4]"),
        (lambda tensors, notes: tensors["head.bias"].fill_(torch.nan), "head.bias is not all numbers"),
        (lambda tensors, notes: notes.update(version="2"), "format version"),
        (lambda tensors, notes: notes.update(width="100"), "its input width"),
        (lambda tensors, notes: notes.pop("format"), "not a floor model"),
    ],
)
def test_a_wrong_model_is_refused_with_the_cause(programs, shipped, tmp_path, change, cause):
    tensors = load_file(shipped)
    with safe_open(shipped, "pt") as file:
        notes = file.metadata()
    del notes["crc32c"]
    change(tensors, notes)
    save_file(tensors, tmp_path / "floor.safetensors", notes)
    said = refusal(programs / "roomcut_floor_net", tmp_path)
    assert f"{tmp_path}/floor.safetensors: " in said
    assert cause in said
    assert "leave --model out" in said


def test_a_missing_or_damaged_model_is_refused(programs, shipped, tmp_path):
    assert "No such file" in refusal(programs / "roomcut_floor_net", tmp_path)
    whole = shipped.read_bytes()
    for content, cause in [
        (whole[:-9], "it ends within"),
        (whole[:-9] + b"123456789", "checksum"),
        (b"", "empty"),
    ]:
        (tmp_path / "floor.safetensors").write_bytes(content)
        assert cause in refusal(programs / "roomcut_floor_net", tmp_path)


def test_a_copy_of_the_program_says_which_of_its_files_it_lacks(programs, shipped, tmp_path):
    program = shutil.copy(programs / "roomcut_floor_net", tmp_path)
    assert "the libtorch plug-in is missing; build" in refusal(program)
    plugin = tmp_path / "libroomcut_torch.so"
    plugin.write_text("not a library")
    assert f"{plugin} does not load" in refusal(program)
    shutil.copy(shipped.with_name(plugin.name), plugin)
    assert "copy models/floor.safetensors there" in refusal(program)
    shutil.copy(shipped, tmp_path)
    subprocess.run([program, "clips", "0"], check=True, env={})
