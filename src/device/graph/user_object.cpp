#include "device/graph/user_object.hpp"

#include <climits>
#include <map>
#include <mutex>

#include "device/status.hpp"

namespace warpsim::device {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<const void*, std::weak_ptr<UserObject>> objects;
};

Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

}  // namespace

UserObject* UserObject::create(void* subject, void (*destroy)(void*), unsigned references) {
  require(destroy != nullptr && references != 0 && references <= INT_MAX);
  const auto object = std::make_shared<UserObject>(subject, destroy);
  object->references_ = references;
  object->self_while_referenced_ = object;
  const std::scoped_lock lock(registry().mutex);
  registry().objects[object.get()] = object;
  return object.get();
}

UserObject::~UserObject() {
  {
    const std::scoped_lock lock(registry().mutex);
    registry().objects.erase(this);
  }
  destroy_(subject_);
}

std::shared_ptr<UserObject> UserObject::get(const void* handle) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().objects.find(handle);
  auto object = found != registry().objects.end() ? found->second.lock() : nullptr;
  require(object != nullptr);
  return object;
}

void UserObject::retain(const void* handle, unsigned count) {
  require(count != 0 && count <= INT_MAX);
  const auto object = get(handle);
  const std::scoped_lock lock(registry().mutex);
  object->references_ += count;
  object->self_while_referenced_ = object;
}

void UserObject::release(const void* handle, unsigned count) {
  const auto object = get(handle);
  const std::scoped_lock lock(registry().mutex);
  require(count != 0 && count <= object->references_);
  object->references_ -= count;
  if (object->references_ == 0) object->self_while_referenced_.reset();
}

}  // namespace warpsim::device
