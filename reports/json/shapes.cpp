#include "reports/json/shapes.hpp"

namespace walprobe::codec {

void FieldList::add(const char* key, Slot slot, Presence presence, const char* meaning) {
  all.push_back({key, slot, presence, meaning});
}

std::vector<Field> fields_of(Slot object) {
  FieldList list;
  object.shape->fields(object.address, list);
  return std::move(list.all);
}

}  // namespace walprobe::codec
