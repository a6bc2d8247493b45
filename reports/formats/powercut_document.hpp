#pragma once

#include "reports/formats/document.hpp"
#include "reports/model/powercut.hpp"

namespace walprobe::formats {

Document document_of(const PowercutResult& result);

}  // namespace walprobe::formats
