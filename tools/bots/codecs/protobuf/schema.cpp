// swarm.protobuf(): a game's .proto files, read by libprotobuf with no code generated.
#include <fmt/core.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "base/files/files.hpp"
#include "core/load/decode_text.hpp"
#include "core/value/text.hpp"
#include "tools/bots/codecs/codecs.hpp"
#include "tools/bots/codecs/protobuf/tables.hpp"

namespace brainyard::swarm {
namespace {

namespace pb = google::protobuf;

// Finds imports under the given folders, and reads them however an editor saved them.
class ProtoFiles final : public pb::compiler::SourceTree, public pb::compiler::MultiFileErrorCollector {
 public:
  void add_folder(const std::string& folder) {
    folders_.push_back(std::filesystem::absolute(folder).lexically_normal());
  }

  // What an import would call the file.
  std::string name_of(const std::string& file) const {
    const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
    for (const std::filesystem::path& folder : folders_) {
      std::string name = whole.lexically_relative(folder);
      if (!name.starts_with("..")) return name;
    }
    throw std::runtime_error(file + " is in none of the folders given");
  }

  pb::io::ZeroCopyInputStream* Open(const std::string& name) override {
    constexpr std::uint64_t kMostBytes = 16 << 20;
    const std::string path = path_of(name);
    if (path.empty()) return nullptr;
    const FileContent content = read_file(path, kMostBytes);
    Diagnostics problems;
    const std::optional<std::string> text = decode_text(content.bytes, path, problems);
    if (!content.error.empty() || !text) {
      if (problem.empty()) problem = text ? path + " " + content.error : to_string(problems.back());
      return nullptr;
    }
    const std::string& kept = texts_[name] = *text;
    return new pb::io::ArrayInputStream(kept.data(), static_cast<int>(kept.size()));
  }

  // An import that is missing is reported twice, and only the second report has a line.
  void AddError(const std::string& name, int line, int column, const std::string& message) override {
    const std::string path = path_of(name);
    if (!problem.empty() || path.empty()) return;
    problem = line < 0 ? fmt::format("{}: {}", path, message)
                       : fmt::format("{}:{}:{}: {}", path, line + 1, column + 1, message);
  }

  std::string problem;  // The first.

 private:
  std::string path_of(const std::string& name) const {
    std::error_code ignored;
    for (const std::filesystem::path& folder : folders_) {
      if (std::filesystem::exists(folder / name, ignored))
        return std::filesystem::proximate(folder / name, ignored);
    }
    return "";
  }

  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::string> texts_;
};

class ProtoSchema {
 public:
  static constexpr const char* kLuaName = "swarm.protobuf";

  ProtoSchema() { database_.RecordErrorsTo(&files); }

  void load(const std::string& file) {
    const pb::FileDescriptor* loaded = pool_.FindFileByName(files.name_of(file));
    if (!loaded) throw std::runtime_error(files.problem.empty() ? file + " does not exist" : files.problem);
    list_file(*loaded);
  }

  std::unique_ptr<pb::Message> new_message(std::string_view name) {
    return std::unique_ptr<pb::Message>(factory_.GetPrototype(find(messages_, "message", name))->New());
  }

  const pb::EnumDescriptor& enum_named(std::string_view name) const { return *find(enums_, "enum", name); }

  ProtoFiles files;

 private:
  // By full name, and by the name without the package. That one is null if two packages have it.
  template <class Type>
  using ByName = std::map<std::string, const Type*, std::less<>>;

  template <class Type>
  static void list(ByName<Type>& names, const Type* type) {
    const std::string& package = type->file()->package();
    names[type->full_name()] = type;
    if (package.empty()) return;
    const auto [entry, is_new] = names.emplace(type->full_name().substr(package.size() + 1), type);
    if (!is_new && entry->second && entry->second->full_name() != entry->first) entry->second = nullptr;
  }

  template <class Type>
  static const Type* find(const ByName<Type>& names, std::string_view kind, std::string_view name) {
    const auto found = names.find(name);
    if (found != names.end() && found->second) return found->second;
    if (found != names.end())
      throw std::runtime_error(
          fmt::format("several packages have the {} '{}': give its full name", kind, name));
    std::vector<std::string_view> known;
    known.reserve(names.size());
    for (const auto& entry : names) known.emplace_back(entry.first);
    throw std::runtime_error(
        fmt::format("the .proto files have no {} '{}'.{}", kind, name, suggest(name, known)));
  }

  void list_message(const pb::Descriptor& type) {
    list(messages_, &type);
    for (int index = 0; index < type.nested_type_count(); ++index) list_message(*type.nested_type(index));
    for (int index = 0; index < type.enum_type_count(); ++index) list(enums_, type.enum_type(index));
  }

  void list_file(const pb::FileDescriptor& file) {
    if (!listed_.insert(&file).second) return;
    for (int index = 0; index < file.dependency_count(); ++index) list_file(*file.dependency(index));
    for (int index = 0; index < file.message_type_count(); ++index) list_message(*file.message_type(index));
    for (int index = 0; index < file.enum_type_count(); ++index) list(enums_, file.enum_type(index));
  }

  // The library holds google/protobuf/timestamp.proto and its like.
  pb::DescriptorPoolDatabase well_known_{*pb::DescriptorPool::generated_pool()};
  pb::compiler::SourceTreeDescriptorDatabase database_{&files, &well_known_};
  pb::DescriptorPool pool_{&database_, database_.GetValidationErrorCollector()};
  pb::DynamicMessageFactory factory_;
  std::set<const pb::FileDescriptor*> listed_;
  ByName<pb::Descriptor> messages_;
  ByName<pb::EnumDescriptor> enums_;
};

int encode_protobuf(lua_State* state) {
  const std::unique_ptr<pb::Message> message = self_of<ProtoSchema>(state).new_message(bytes_at(state, 2));
  if (lua_istable(state, 3)) {
    fill_message(state, 3, *message);
  } else if (!lua_isnoneornil(state, 3)) {
    throw std::runtime_error(fmt::format("a message must be a table, not a {}", luaL_typename(state, 3)));
  }
  if (!message->IsInitialized())
    throw std::runtime_error(
        fmt::format("{} needs {}", message->GetTypeName(), message->InitializationErrorString()));
  return push_bytes(state, message->SerializePartialAsString());
}

int decode_protobuf(lua_State* state) {
  const std::unique_ptr<pb::Message> message = self_of<ProtoSchema>(state).new_message(bytes_at(state, 2));
  const std::string_view bytes = bytes_at(state, 3);
  if (!message->ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())))
    throw std::runtime_error(fmt::format("decode: the bytes are not a {}", message->GetTypeName()));
  if (!message->IsInitialized())
    throw std::runtime_error(
        fmt::format("decode: {} lacks {}", message->GetTypeName(), message->InitializationErrorString()));
  push_message(state, *message);
  return 1;
}

// Gives a table from names to numbers, and from numbers to names.
int list_enum(lua_State* state) {
  const pb::EnumDescriptor& type = self_of<ProtoSchema>(state).enum_named(bytes_at(state, 2));
  lua_newtable(state);
  for (int index = type.value_count() - 1; index >= 0; --index) {
    const pb::EnumValueDescriptor& value = *type.value(index);
    lua_pushinteger(state, value.number());
    lua_setfield(state, -2, value.name().c_str());
    push_bytes(state, value.name());
    lua_rawseti(state, -2, value.number());
  }
  return 1;
}

// Takes a list of files, and a list of the folders that imports start from.
int load_protobuf(lua_State* state) {
  // The library would print a line for each bad message, and for each file without a `syntax`.
  [[maybe_unused]] static auto* const silenced = pb::SetLogHandler(nullptr);
  const luaL_Reg methods[] = {{"encode", guarded<encode_protobuf>},
                              {"decode", guarded<decode_protobuf>},
                              {"enum", guarded<list_enum>},
                              {nullptr, nullptr}};
  const Value files = value_at(state, 1), folders = value_at(state, 2);
  auto& schema = push_object<ProtoSchema>(state, methods);
  for (const Value& folder : folders.as_list()) schema.files.add_folder(to_text(folder));
  for (const Value& file : files.as_list()) schema.load(to_text(file));
  return 1;
}

}  // namespace

const luaL_Reg kProtobufFunctions[] = {{"protobuf", guarded<load_protobuf>}, {nullptr, nullptr}};

}  // namespace brainyard::swarm
