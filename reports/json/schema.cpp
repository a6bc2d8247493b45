#include <nlohmann/json.hpp>

#include "reports/json/json.hpp"

namespace walprobe::codec {
namespace {

using SchemaNode = nlohmann::ordered_json;

SchemaNode describe_slot(Slot slot, SchemaNode& shared);

SchemaNode describe_item(Slot holder, SchemaNode& shared) {
  if (holder.shape->resize != nullptr) holder.shape->resize(holder.address, 1);
  return describe_slot(holder.shape->item(holder.address, 0), shared);
}

SchemaNode or_null(SchemaNode node) {
  if (!node.contains("type")) {
    SchemaNode either;
    either["anyOf"].push_back(std::move(node));
    either["anyOf"][1]["type"] = "null";
    return either;
  }
  node["type"] = SchemaNode::array({node["type"], "null"});
  if (node.contains("enum")) node["enum"].push_back(nullptr);
  return node;
}

SchemaNode describe_object(Slot object, SchemaNode& shared) {
  SchemaNode node;
  node["type"] = "object";
  for (const Field& field : fields_of(object)) {
    const bool omitted_if_empty = field.presence == Presence::if_present;
    SchemaNode property = (omitted_if_empty ? describe_item : describe_slot)(field.slot, shared);
    if (*field.meaning != '\0') property["description"] = field.meaning;
    node["properties"][std::string(field.key)] = std::move(property);
    if (field.presence == Presence::required) node["required"].push_back(field.key);
  }
  const char* name = object.shape->schema_name;
  if (name == nullptr) return node;
  shared[name] = std::move(node);
  SchemaNode reference;
  reference["$ref"] = std::string("#/$defs/") + name;
  return reference;
}

SchemaNode describe_slot(Slot slot, SchemaNode& shared) {
  const Shape& shape = *slot.shape;
  SchemaNode node;
  switch (shape.kind) {
    case Kind::boolean:
      node["type"] = "boolean";
      break;
    case Kind::number:
      node["type"] = "number";
      break;
    case Kind::count:
      node["type"] = "integer";
      node["minimum"] = 0;
      break;
    case Kind::text:
    case Kind::name:
      node["type"] = "string";
      for (const std::string_view name : shape.names) node["enum"].push_back(name);
      break;
    case Kind::list:
      node["type"] = "array";
      node["items"] = describe_item(slot, shared);
      if (shape.fixed_size > 0) node["minItems"] = shape.fixed_size;
      if (shape.fixed_size > 0) node["maxItems"] = shape.fixed_size;
      break;
    case Kind::optional:
      return or_null(describe_item(slot, shared));
    case Kind::object:
      return describe_object(slot, shared);
  }
  return node;
}

}  // namespace

std::string schema_of_slot(Slot sample, const std::string& kind, const char* only_required) {
  SchemaNode schema;
  schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  schema["title"] = "walprobe " + kind;
  schema["description"] =
      "Keys end in their unit. What was not measured is null. Readers ignore keys that they do not "
      "know.";
  SchemaNode shared = SchemaNode::object();
  schema.update(describe_slot(sample, shared));
  if (only_required != nullptr) {
    schema["description"] = "It may be typed by hand, so an unknown key is an error.";
    schema["required"] = SchemaNode::array({only_required});
    schema["additionalProperties"] = false;
  }
  schema["properties"]["kind"]["const"] = kind;
  schema["properties"]["schema_version"]["const"] = kNewestVersion;
  schema["$defs"] = std::move(shared);
  return schema.dump(2) + "\n";
}

}  // namespace walprobe::codec
