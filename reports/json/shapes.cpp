#include "reports/json/shapes.hpp"

namespace walprobe::codec {

void FieldList::add(const char* key, Slot slot, Presence presence) {
  all.push_back({key, slot, presence});
}

std::vector<Field> fields_of(Slot object) {
  FieldList list;
  object.shape->fields(object.address, list);
  return std::move(list.all);
}

}  // namespace walprobe::codec
