// A fleet's one method and its odd hosts. Reports are reduced one by one, so that none need be
// kept.
#pragma once

#include "reports/model/fleet.hpp"

namespace walprobe::advice {

Member member_of(const Report& report, const Policy& policy, const std::string& file);
Fleet summarize(std::vector<Member> members, std::vector<UnreadFile> unread = {});

}  // namespace walprobe::advice
