#pragma once

#include <cstdint>
#include <memory>

namespace warpsim::device {

/// Something of the program's that is destroyed once neither the program nor any graph or launch refers to it.
/// The program's references are counted here; the others are shared pointers.
class UserObject {
 public:
  /// Gives its handle.
  static UserObject* create(void* subject, void (*destroy)(void*), unsigned references);

  UserObject(void* subject, void (*destroy)(void*)) : subject_(subject), destroy_(destroy) {}
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;
  ~UserObject();

  /// The handle stays good for as long as the object lives, whoever holds it.
  static std::shared_ptr<UserObject> get(const void* handle);

  static void retain(const void* handle, unsigned count);
  static void release(const void* handle, unsigned count);

 private:
  void* subject_;
  void (*destroy_)(void*);
  std::uint64_t references_ = 0;
  std::shared_ptr<UserObject> self_while_referenced_;
};

}  // namespace warpsim::device
