#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace warpsim::device {

/// CUDA's error codes. The runtime and the driver number them alike; any other of theirs may be cast to this.
enum class Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Deinitialized = 4,
  InvalidConfiguration = 9,         ///< the runtime's alone
  InvalidPitchValue = 12,           ///< the runtime's alone
  InvalidSymbol = 13,               ///< the runtime's alone
  InvalidChannelDescriptor = 20,    ///< the runtime's alone
  InvalidMemcpyDirection = 21,      ///< the runtime's alone
  InvalidFilterSetting = 26,        ///< the runtime's alone
  InvalidNormSetting = 27,          ///< the runtime's alone
  MissingConfiguration = 52,        ///< the runtime's alone
  LaunchPendingCountExceeded = 69,  ///< the runtime's alone
  InvalidDeviceFunction = 98,       ///< the runtime's alone
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  MapFailed = 205,
  NoBinaryForGpu = 209,
  UnsupportedLimit = 215,
  PeerAccessUnsupported = 217,
  InvalidPtx = 218,
  FileNotFound = 301,
  OperatingSystem = 304,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  ContextIsDestroyed = 709,
  Assert = 710,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPc = 718,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  NotSupported = 801,
  StreamCaptureUnsupported = 900,
  StreamCaptureInvalidated = 901,
  StreamCaptureMerge = 902,
  StreamCaptureUnmatched = 903,
  StreamCaptureUnjoined = 904,
  StreamCaptureIsolation = 905,
  StreamCaptureImplicit = 906,
  CapturedEvent = 907,
  StreamCaptureWrongThread = 908,
  GraphExecUpdateFailure = 910,
  InvalidClusterSize = 912,
  Unknown = 999,
};

/// How everything in this folder refuses a call. Most have no message, since programs probe for errors and a real card
/// is silent. One that has a message is shown to the user: it is for what the code alone would leave a mystery.
class Failure : public std::runtime_error {
 public:
  explicit Failure(Status status) : std::runtime_error(""), status_(status) {}

  template <class... Args>
  Failure(Status status, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

inline void require(bool condition, Status otherwise = Status::InvalidValue) {
  if (!condition) throw Failure(otherwise);
}

/// As cudaGetErrorName and cudaGetErrorString give them.
const char* runtime_error_name(Status status);
const char* runtime_error_text(Status status);

/// For a `catch (...)`: the code for the exception in hand, whose message, if any, is told to the user.
Status status_of_exception() noexcept;

/// Prints "warpsim: MESSAGE" on standard error, unless this process has already said the same.
void tell_user(std::string_view message);

}  // namespace warpsim::device
