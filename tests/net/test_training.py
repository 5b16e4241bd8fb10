"""`roomcut train floor`, on a model whose input is small enough for steps to be quick."""

import hashlib
import re
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from floor_net import make_clip

PHOTOS = 6


@pytest.fixture(scope="session")
def small_model(shipped, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "floor.safetensors"
    with safe_open(shipped, "pt") as file:
        notes = {**file.metadata(), "width": "96", "height": "64"}
    del notes["crc32c"]
    save_file(load_file(shipped), path, notes)
    return path


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Their masks call the wall floor, which no model can know without training."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "photos"
    folder.mkdir()
    mask = np.zeros((64, 96), np.uint8)
    mask[:38] = 255
    for i, photo in enumerate(make_clip(PHOTOS, 96, 64)):
        Image.fromarray(photo).save(folder / f"{i}.jpg")
        Image.fromarray(mask).save(folder / f"{i}.png")
    return folder


@pytest.fixture
def call(programs, small_model):
    def words(*options, steps=1, start=small_model):
        fixed = ["train", "floor", "photos", "--from", start, "--batch", 4, "--threads", 1, "--device", "cpu"]
        return [programs / "roomcut", *map(str, [*fixed, "--steps", steps, "--rendered", 0, *options])]

    return words


def run(words, status=0, **environment):
    done = subprocess.run(words, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def test_it_learns_the_masks(call, tmp_path):
    said = run(call("--hold-out", 0.3, steps=40))
    after, before = map(float, re.search(r"IoU (\S+) on the 2 held out, and (\S+) before", said).groups())
    assert before < 10
    assert after > 80
    assert "trained on 4 photos" in said
    assert [path.name for path in (tmp_path / "floor-model").iterdir()] == ["floor.safetensors"]
    assert "a trained model is there already" in run(call(), status=1)


def test_a_killed_run_goes_on_to_the_same_weights(call, tmp_path):
    run(call("-o", "whole", steps=13))
    checkpoint = tmp_path / "broken/checkpoint.safetensors"
    with subprocess.Popen(call("-o", "broken", "--checkpoint-every", 0, "-q", steps=13)) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert "belongs to another run" in run(call("-o", "broken", "--seed", 2, steps=13), status=1)
    assert "going on from step" in run(call("-o", "broken", steps=13))
    assert (tmp_path / "broken/floor.safetensors").read_bytes() == (
        tmp_path / "whole/floor.safetensors"
    ).read_bytes()


def test_every_layout_of_the_same_pictures_gives_the_same_weights(call, photos, tmp_path):
    run(call("-o", "flat"))
    for folder in ("Images", "masks"):
        (photos / folder).mkdir()
    for i in range(PHOTOS):
        (photos / f"{i}.jpg").rename(photos / f"Images/{i}.JPEG")
        with Image.open(photos / f"{i}.png") as mask:
            Image.fromarray(np.array(mask) // 255).save(photos / f"masks/{i}.png")
    (photos / "Images/._0.JPEG").write_text("a Mac's")
    run(call("-o", "apart"))
    assert (tmp_path / "flat/floor.safetensors").read_bytes() == (
        tmp_path / "apart/floor.safetensors"
    ).read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda photos: (photos / "2.png").unlink(), "2.jpg: this photo has no mask"),
        (lambda photos: (photos / "2.jpg").write_text("text"), "2.jpg: "),
        (
            lambda photos: Image.new("L", (9, 9)).save(photos / "2.png"),
            "2.png: the mask is 9x9 and its photo, upright, 96x64",
        ),
        (
            lambda photos: Image.new("RGB", (96, 64), "red").save(photos / "2.png"),
            "2.png: the mask has colours",
        ),
        (
            lambda photos: [Image.new("L", (96, 64)).save(path) for path in photos.glob("*.png")],
            "shows any floor",
        ),
        (lambda photos: [path.unlink() for path in photos.iterdir()], "no photos here"),
    ],
)
def test_bad_data_is_refused_before_anything_is_written(call, photos, tmp_path, spoil, cause):
    spoil(photos)
    assert cause in run(call(), status=1)
    assert not (tmp_path / "floor-model").exists()


def test_a_photo_is_turned_upright_to_meet_its_mask(call, photos):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (64, 96)).save(photos / "2.jpg", exif=exif)
    assert "trained on 5 photos" in run(call())


def timm_encoder(model):
    """The model's encoder under timm's names, with a batch normalisation that has to be folded back in."""
    blocks = [f"blocks.{stage}.{i}." for stage, depth in enumerate([1, 2, 3, 4, 2, 3]) for i in range(depth)]
    names = {"stem": ("conv_stem", "bn1"), "top": ("blocks.6.0.conv", "blocks.6.0.bn1")}
    for i, block in enumerate(blocks):
        parts = (
            {"expand": "conv_pw", "filter": "conv_dw", "project": "conv_pwl"}
            if i
            else {"filter": "conv_dw", "project": "conv_pw"}
        )
        for norm, (part, conv) in enumerate(parts.items(), 1):
            names[f"encoder{i}.{part}"] = (block + conv, f"{block}bn{norm}")
        if f"encoder{i}.gate.bias" in model:
            names[f"encoder{i}.squeeze"] = (block + "se.conv_reduce", None)
            names[f"encoder{i}.gate"] = (block + "se.conv_expand", None)
    timm = {"bn1.num_batches_tracked": torch.tensor(7)}
    for ours, (conv, norm) in names.items():
        weight, bias = model[f"{ours}.weight"].float(), model[f"{ours}.bias"].float()
        timm[f"{conv}.weight"] = weight * (2 if norm else 1)
        timm[f"{norm or conv}.bias"] = bias + (0.5 if norm else 0)
        for part, value in {"weight": 1, "running_var": 4, "running_mean": 1}.items() if norm else ():
            timm[f"{norm}.{part}"] = torch.full_like(bias, value)
    return timm


def tiny_dinov2(width=64):
    shapes = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.position_embeddings": (1, 10, width),
        "embeddings.patch_embeddings.projection.weight": (width, 3, 2, 2),
        "embeddings.patch_embeddings.projection.bias": (width,),
    }
    attention = [f"attention.attention.{part}" for part in ("query", "key", "value")]
    for name in [*attention, "attention.output.dense", "mlp.fc1", "mlp.fc2", "norm1", "norm2"]:
        shapes[f"encoder.layer.0.{name}.weight"] = (width,) if "norm" in name else (width, width)
        shapes[f"encoder.layer.0.{name}.bias"] = (width,)
    for name in (
        "layernorm.weight",
        "layernorm.bias",
        *(f"encoder.layer.0.layer_scale{i}.lambda1" for i in (1, 2)),
    ):
        shapes[name] = (width,)
    torch.manual_seed(0)
    return {name: torch.randn(shape) for name, shape in shapes.items()}


def test_it_starts_from_timms_encoder_and_heeds_a_teacher(call, shipped, tmp_path):
    model = load_file(shipped)
    save_file(timm_encoder(model), "encoder")
    save_file(tiny_dinov2(), "teacher")
    run(call("-o", "alone", start="encoder"))
    run(call("-o", "taught", "--teacher", "teacher", start="encoder"))
    alone, taught = (load_file(tmp_path / name / "floor.safetensors") for name in ("alone", "taught"))
    for name in (name for name in model if name.startswith(("stem", "encoder", "top"))):
        torch.testing.assert_close(
            alone[name], model[name], rtol=0.01, atol=0.01 * model[name].abs().max() + 0.01
        )
    assert not torch.equal(alone["decoder1.skip.weight"], taught["decoder1.skip.weight"])
    assert "encoder: it lacks the tensor embeddings" in run(call("--teacher", "encoder"), status=1)
    assert "teacher: it is neither" in run(call(start="teacher"), status=1)


@pytest.fixture
def hub(small_model, tmp_path):
    """Redirects to its storage, as the real one does. `reply` is a status, a promised length and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, length, body = server.reply if self.path == "/storage" else (302, 0, b"")
            self.send_response(status)
            self.send_header("Location", "/storage")
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.weights = [], small_model.read_bytes()
        server.reply = (200, len(server.weights), server.weights)
        digest = hashlib.sha256(server.weights).hexdigest()
        server.name = f"some/one@{digest}"
        server.blob = tmp_path / "cache/hub/models--some--one/blobs" / digest
        server.environment = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}/", "HF_HOME": "cache"}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_named_weights_are_fetched_once_and_again_if_the_copy_is_damaged(call, hub):
    run(call("-o", "first", start=hub.name), **hub.environment)
    run(call("-o", "second", start=hub.name), **hub.environment)
    assert hub.asked == ["/some/one/resolve/main/model.safetensors", "/storage"]
    hub.blob.write_bytes(hub.weights[:-1])
    assert "HF_HUB_OFFLINE is set" in run(call(start=hub.name), 1, HF_HUB_OFFLINE="1", **hub.environment)
    run(call(start=hub.name), **hub.environment)
    assert hub.blob.read_bytes() == hub.weights


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, 0, b""), "404"),
        ((200, 900, b"cut"), "897 bytes"),
        ((200, 5, b"other"), "damaged"),
        (None, "onnect"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(call, hub, tmp_path, reply, cause):
    hub.reply = reply
    if reply is None:
        hub.shutdown()
        hub.server_close()
    said = run(call(start="timm/mobilenetv3_large_100.ra_in1k"), 1, **hub.environment)
    assert cause in said
    assert "HF_ENDPOINT" in said
    assert re.search(r"ra_in1k/resolve/[0-9a-f]{40}/model.safetensors", said)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert not (tmp_path / "floor-model").exists()
