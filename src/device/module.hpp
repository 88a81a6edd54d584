#pragma once

// Code. A Library and its Kernels belong to no context; a Module and its Functions are the same loaded into one.
// Each of the four is among the Handles from when it is made. A cudaKernel_t is a CUkernel, and a cudaFunction_t a
// CUfunction.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/dim3.hpp"
#include "device/status.hpp"
#include "memory/range.hpp"

namespace warpsim::ir {
class Module;
struct Kernel;
}  // namespace warpsim::ir
namespace warpsim::exec {
class Accelerator;
class Program;
}  // namespace warpsim::exec
namespace warpsim::gpu {
struct LaunchNeeds;
}
namespace warpsim::lower {
struct Kernel;
}

namespace warpsim::device {

class Context;
class Function;
class Library;
class Module;

/// A kernel of a library, by name.
class Kernel {
 public:
  Kernel(std::shared_ptr<Library> library, std::string name) : library_(std::move(library)), name_(std::move(name)) {}

  Library& library() const { return *library_; }
  const std::string& name() const { return name_; }
  std::shared_ptr<Function> function_in(Context& context) const;

 private:
  std::shared_ptr<Library> library_;
  std::string name_;
};

class Library : public std::enable_shared_from_this<Library> {
 public:
  /// Gives the linked code, or throws a Failure, or an Error that stands for InvalidPtx.
  using Reader = std::function<std::shared_ptr<const ir::Module>()>;

  /// `reader` is not called before the code is needed: a program may register much that it never launches.
  static std::shared_ptr<Library> create(Reader reader);

  /// From a fatbin, its wrapper, a cubin or PTX text. Nothing of `image` is needed afterwards.
  static std::shared_ptr<Library> load(const void* image);
  /// The same for an image that lasts until the library is unloaded, as those do that a program registers.
  static std::shared_ptr<Library> load_when_needed(const void* image);

  explicit Library(Reader reader) : reader_(std::move(reader)) {}

  /// Ends its handle, its kernels' and its modules.
  void unload();

  std::shared_ptr<const ir::Module> code();
  std::vector<std::string> kernel_names();
  std::shared_ptr<Kernel> kernel(const std::string& name);  ///< Does not read the code to see whether it is there.
  std::shared_ptr<Module> module_in(Context& context);      ///< Loaded at the first call.

 private:
  friend class Module;

  std::recursive_mutex mutex_;
  Reader reader_;
  std::shared_ptr<const ir::Module> code_;
  std::map<std::string, std::shared_ptr<Kernel>> kernels_;
  std::map<const Context*, std::shared_ptr<Module>> modules_;
  std::map<std::size_t, std::uint64_t> managed_;  ///< By the variable's index: all its modules share these.
};

/// cuModuleLoadData is `Library::load(image)->module_in(context)`, and cuModuleUnload is `library().unload()`.
class Module : public std::enable_shared_from_this<Module> {
 public:
  Module(std::shared_ptr<Library> library, Context& context);

  Library& library() const { return *library_; }
  Context& context() const { return *context_; }

  std::shared_ptr<Function> function(const std::string& name);  ///< Throws NotFound.
  memory::Range variable(std::string_view name) const;          ///< Throws NotFound.

  const ir::Module& code() const { return *code_; }
  std::span<const std::uint64_t> variable_addresses() const { return addresses_; }

 private:
  friend class Library;
  void load_variables();
  void unload();

  std::shared_ptr<Library> library_;
  std::shared_ptr<Context> context_;
  std::shared_ptr<const ir::Module> code_;
  std::vector<std::uint64_t> addresses_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Function>> functions_;
};

struct Launch;

class Function {
 public:
  /// Numbered as CUfunction_attribute; cudaFuncAttribute has the same numbers for those that can be set.
  enum class Attribute : std::uint8_t {
    MaxThreadsPerBlock,
    SharedBytes,
    ConstantBytes,
    LocalBytes,
    Registers,
    PtxVersion,
    BinaryVersion,
    CacheModeCa,
    MaxDynamicSharedBytes,
    PreferredSharedCarveout,
    ClusterSizeMustBeSet,
    RequiredClusterWidth,
    RequiredClusterHeight,
    RequiredClusterDepth,
    NonPortableClusterSizeAllowed,
    ClusterSchedulingPolicy,
  };

  struct Parameter {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  Function(std::shared_ptr<Module> module, std::string name);
  ~Function();

  Module& module() const { return *module_; }
  const std::string& name() const { return name_; }  ///< Mangled.

  unsigned ptx_version() const;          ///< 88 for 8.8
  int attribute(Attribute which) const;  ///< Both throw InvalidValue for what cannot be read or set.
  void set_attribute(Attribute which, int value);

  std::vector<Parameter> parameters() const;
  /// The parameters of a launch: from a pointer to each, or from one buffer that has them laid out already.
  std::vector<std::byte> pack(void* const* arguments) const;
  std::vector<std::byte> pack(std::span<const std::byte> buffer) const;

  // Occupancy.
  int blocks_per_sm(int threads, std::uint64_t dynamic_shared_bytes) const;
  std::uint64_t dynamic_shared_bytes_for(int blocks, int threads) const;
  int active_clusters(Dim3 block, Dim3 cluster, std::uint64_t dynamic_shared_bytes) const;
  int largest_cluster(Dim3 block, std::uint64_t dynamic_shared_bytes) const;

  /// Throws what CUDA answers to a launch that the card or the kernel cannot take.
  void validate(const Launch& launch) const;
  Dim3 cluster_of(const Launch& launch) const;  ///< Its own, or the kernel's, or one block.
  std::uint32_t resident_blocks(const Launch& launch) const;

  /// Whether it reads memory in the ways that a wait for the host, or for another stream, is made of.
  bool may_wait() const;

  // Each is made at the first call. They throw a Failure that says why the kernel cannot be run.
  const ir::Kernel& code() const { return *shared_code(); }
  const std::shared_ptr<const ir::Kernel>& shared_code() const;
  const exec::Program& program() const;
  exec::Accelerator* accelerator() const;  ///< Null if the interpreter is to work alone.
  /// For blocks of this size. Where the count of registers is an estimate, it spills rather than refuse them.
  std::shared_ptr<const lower::Kernel> lowered(std::uint64_t threads) const;

 private:
  struct Forms;

  gpu::LaunchNeeds needs_of(const Launch& launch) const;
  std::uint32_t registers(std::uint64_t threads) const;
  std::atomic<int>& setting(Attribute which) const { return settable_[static_cast<int>(which)]; }

  std::shared_ptr<Module> module_;
  std::string name_;
  std::unique_ptr<Forms> forms_;
  mutable std::array<std::atomic<int>, static_cast<int>(Attribute::ClusterSchedulingPolicy) + 1> settable_{};
};

/// A grid or a block of a size that the card cannot take, for which the CUDA 12 runtime has a code of its own.
class ShapeFailure : public Failure {
 public:
  explicit ShapeFailure(const std::string& message) : Failure(Status::InvalidValue, "{}", message) {}
};

/// What a handle of a Function or of a Kernel means in `context`; null if it is neither.
std::shared_ptr<Function> find_function(const void* handle, Context& context);

}  // namespace warpsim::device
