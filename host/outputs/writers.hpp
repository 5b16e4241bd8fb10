// The writers of roomcut/write.hpp, for labels that lie elsewhere. Only a drawing copies them.
#pragma once

#include "host/io/label_spans.hpp"
#include "roomcut/write.hpp"

namespace roomcut {

Notes write_label_spans(const std::filesystem::path& path, const Cloud& cloud, const io::LabelSpans& labels,
                        unsigned threads);

Notes write_object_spans(const std::filesystem::path& folder, const Cloud& cloud,
                         const io::LabelSpans& labels, const std::vector<std::string>& formats,
                         unsigned threads);

}  // namespace roomcut
