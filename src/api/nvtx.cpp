// NVTX's ranges and marks, for `profile --trace`. NVTX is a header that, at its first call, loads the library named in
// NVTX_INJECTION64_PATH and lets it fill in tables of functions. The layouts here are those of its version 3.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cwchar>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "api/entry_point.hpp"
#include "device/modes/mode.hpp"
#include "device/system.hpp"
#include "results/profile.hpp"

namespace warpsim::api {
namespace {

struct Attributes {
  enum class Message : std::int32_t { None, Narrow, Wide, Registered };

  std::uint16_t version;
  std::uint16_t size;
  std::uint32_t category;
  std::int32_t colour_type;
  std::uint32_t colour;
  std::int32_t payload_type;
  std::int32_t reserved;
  std::uint64_t payload;
  Message message_type;
  const void* message;
};

using Function = void (*)();

struct Callbacks {
  std::size_t size;
  int (*get_table)(int module, Function*** table, unsigned* entries);
};

using Domain = const void*;
using Range = results::Activity;

struct Shared {
  std::mutex mutex;
  std::set<std::string> texts;  ///< Registered strings and the names of domains: their handles point here.
  std::map<std::uint64_t, Range> started;
  std::uint64_t last_id = 0;
};

Shared& shared() {
  static Shared& instance = *new Shared;
  return instance;
}

thread_local std::map<Domain, std::vector<Range>> pushed;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* text) try {
  return std::filesystem::path(std::u32string(text, text + (text != nullptr ? std::wcslen(text) : 0))).string();
} catch (const std::filesystem::filesystem_error&) {
  return "?";
}

std::string text_of(const Attributes* attributes) {
  if (attributes == nullptr || attributes->message_type == Attributes::Message::None) return "";
  return attributes->message_type == Attributes::Message::Wide
             ? text_of(static_cast<const wchar_t*>(attributes->message))
             : text_of(static_cast<const char*>(attributes->message));
}

/// Null before the first CUDA call, when the simulated clock stands at zero, and in a child forked after it.
device::Mode* mode() try {
  return device::System::started() ? &device::System::get().mode() : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

Range open(std::string name) {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t thread = threads++;
  return {.kind = Range::Kind::Range,
          .name = std::move(name),
          .track = thread,
          .start_seconds = mode() ? mode()->now() : 0};
}

void close(Range range) {
  if (mode() == nullptr) return;
  range.seconds = mode()->now() - range.start_seconds;
  mode()->note(range);
}

template <class Text>
void mark(Domain /*domain*/, const Text* text) {
  close(open(text_of(text)));
}

template <class Text>
std::uint64_t start(Domain /*domain*/, const Text* text) {
  const std::scoped_lock lock(shared().mutex);
  shared().started[++shared().last_id] = open(text_of(text));
  return shared().last_id;
}

void end(Domain /*domain*/, std::uint64_t id) {
  const std::scoped_lock lock(shared().mutex);
  if (auto entry = shared().started.extract(id)) close(std::move(entry.mapped()));
}

/// Both give the range's depth, from 0.
template <class Text>
int push(Domain domain, const Text* text) {
  pushed[domain].push_back(open(text_of(text)));
  return static_cast<int>(pushed[domain].size()) - 1;
}

int pop(Domain domain) {
  std::vector<Range>& stack = pushed[domain];
  if (stack.empty()) return -1;
  close(std::move(stack.back()));
  stack.pop_back();
  return static_cast<int>(stack.size());
}

template <class Text>
const char* keep(Domain /*domain*/, const Text* text) {
  const std::scoped_lock lock(shared().mutex);
  return shared().texts.insert(text_of(text)).first->c_str();
}

template <class Result, class... Arguments>
Function any(Result (*function)(Arguments...)) {
  return reinterpret_cast<Function>(function);
}

/// The same function without its first parameter.
template <auto kFunction, class... Arguments>
Function without_domain() {
  return any(+[](Arguments... arguments) { return kFunction(nullptr, arguments...); });
}

bool fill(const Callbacks& callbacks, int module, std::initializer_list<std::pair<unsigned, Function>> functions) {
  Function** table = nullptr;
  unsigned entries = 0;
  if (callbacks.get_table(module, &table, &entries) == 0) return false;
  for (const auto& [number, function] : functions) {
    if (number <= entries && table[number] != nullptr) *table[number] = function;
  }
  return true;
}

}  // namespace

WARPSIM_API int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t)) {
  constexpr std::uint32_t kCallbacks = 1;
  constexpr int kCoreModule = 1;
  constexpr int kDomainModule = 5;
  const auto* callbacks = static_cast<const Callbacks*>(get_export_table(kCallbacks));
  return callbacks != nullptr &&
         fill(*callbacks, kCoreModule,
              {{1, without_domain<mark<Attributes>, const Attributes*>()},
               {2, without_domain<mark<char>, const char*>()},
               {3, without_domain<mark<wchar_t>, const wchar_t*>()},
               {4, without_domain<start<Attributes>, const Attributes*>()},
               {5, without_domain<start<char>, const char*>()},
               {6, without_domain<start<wchar_t>, const wchar_t*>()},
               {7, without_domain<end, std::uint64_t>()},
               {8, without_domain<push<Attributes>, const Attributes*>()},
               {9, without_domain<push<char>, const char*>()},
               {10, without_domain<push<wchar_t>, const wchar_t*>()},
               {11, without_domain<pop>()}}) &&
         fill(*callbacks, kDomainModule,
              {{1, any(mark<Attributes>)},
               {2, any(start<Attributes>)},
               {3, any(end)},
               {4, any(push<Attributes>)},
               {5, any(pop)},
               {10, any(keep<char>)},
               {11, any(keep<wchar_t>)},
               {12, without_domain<keep<char>, const char*>()},
               {13, without_domain<keep<wchar_t>, const wchar_t*>()}});
}

}  // namespace warpsim::api
