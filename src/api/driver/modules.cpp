// Modules, libraries and the linker.
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include "api/driver/call.hpp"
#include "base/files.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/module.hpp"
#include "device/system.hpp"
#include "gpu/card.hpp"
#include "ir/module.hpp"
#include "ptx/image.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Failure;
using device::Handles;
using device::Library;
using device::Module;
using device::require;
using device::Status;

namespace {

/// The options of the just-in-time compiler. Only its logs matter: the rest tune machine code, and there is none.
class CompilerLog {
 public:
  CompilerLog(unsigned count, const CUjit_option* options, void** values) {
    require(count == 0 || (options != nullptr && values != nullptr));
    Buffer information;
    for (unsigned index = 0; index < count; ++index) {
      if (options[index] == CU_JIT_INFO_LOG_BUFFER) information.text = static_cast<char*>(values[index]);
      if (options[index] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) information.take_size(values[index]);
      if (options[index] == CU_JIT_ERROR_LOG_BUFFER) errors_.text = static_cast<char*>(values[index]);
      if (options[index] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) errors_.take_size(values[index]);
      if (options[index] == CU_JIT_WALL_TIME) values[index] = nullptr;
    }
    information.write("");
    errors_.write("");
  }

  /// Runs a step, and logs why it fails.
  template <class Step>
  auto record(const Step& step) const {
    try {
      return step();
    } catch (const Failure& failure) {
      errors_.write(failure.what());
      throw;
    }
  }

 private:
  struct Buffer {
    char* text = nullptr;
    unsigned size = 0;
    void** length = nullptr;

    /// The option's value is the buffer's size going in, and the length of the log coming out.
    void take_size(void*& value) {
      size = reinterpret_cast<std::uintptr_t>(value);
      length = &value;
    }

    void write(const char* message) const {
      if (text == nullptr || size == 0) return;
      std::snprintf(text, size, "%s", message);
      *length = reinterpret_cast<void*>(std::strlen(text));
    }
  };

  Buffer errors_;
};

std::string read_image_file(const char* path) {
  require(path != nullptr);
  require(std::filesystem::is_regular_file(path), Status::FileNotFound);
  return read_file(path);
}

std::vector<ptx::Unit> units_of(std::string_view image) {
  try {
    return ptx::read_units(image, device::System::get().card().capability.number());
  } catch (const ptx::NoPtxError& error) {
    throw Failure(Status::NoBinaryForGpu, "{}", error.what());
  } catch (const Error& error) {
    throw Failure(Status::InvalidImage, "{}", error.what());
  }
}

/// A file has a size, which is not taken on trust from the file's own headers.
std::shared_ptr<Library> load_file(const char* path) {
  return Library::load(ptx::pack_units(units_of(read_image_file(path))).data());
}

struct Link {
  CompilerLog log;
  std::vector<ptx::Unit> units;
  std::string image;

  void add(CUjitInputType type, std::string_view content, const char* name) {
    if (type == CU_JIT_INPUT_NVVM) throw Failure(Status::NotSupported, "cuLink takes no NVVM: give it PTX");
    for (ptx::Unit& unit : log.record([&] { return units_of(content); })) {
      if (unit.name.empty() && name != nullptr) unit.name = name;
      units.push_back(std::move(unit));
    }
  }

  void complete() {
    try {
      const ir::Module linked(units);
    } catch (const Error& error) {
      throw Failure(Status::InvalidPtx, "{}", error.what());
    }
    image = ptx::pack_units(units);
  }
};

void give_variable(const Module& module, const char* name, CUdeviceptr* address, size_t* bytes) {
  require(name != nullptr && (address != nullptr || bytes != nullptr));
  const memory::Range range = module.variable(name);
  set_if_wanted(address, range.begin);
  set_if_wanted(bytes, range.size);
}

CUmodule load_module(const std::shared_ptr<Library>& library) {
  return handle_of<CUmodule>(library->module_in(context()).get());
}

}  // namespace

WARPSIM_API CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options,
                                        void** values) {
  return call([&] {
    context();
    require(module != nullptr);
    *module = load_module(CompilerLog(count, options, values).record([&] { return Library::load(image); }));
  });
}

WARPSIM_API CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

WARPSIM_API CUresult cuModuleLoadFatBinary(CUmodule* module, const void* fatbin) {
  return cuModuleLoadData(module, fatbin);
}

WARPSIM_API CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return call([&] {
    context();
    require(module != nullptr);
    *module = load_module(load_file(path));
  });
}

WARPSIM_API CUresult cuModuleUnload(CUmodule module) {
  return call([&] { Handles<Module>::get(module)->library().unload(); });
}

WARPSIM_API CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return call([&] { argument(mode) = CU_MODULE_LAZY_LOADING; });
}

WARPSIM_API CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call([&] {
    argument(function) = handle_of<CUfunction>(Handles<Module>::get(module)->function(&argument(name)).get());
  });
}

WARPSIM_API CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return call([&] { argument(count) = Handles<Module>::get(module)->code().kernel_names().size(); });
}

WARPSIM_API CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return call([&] {
    const auto module = Handles<Module>::get(handle);
    const auto names = module->code().kernel_names();
    for (std::size_t index = 0; index < count && index < names.size(); ++index) {
      (&argument(functions))[index] = handle_of<CUfunction>(module->function(names[index]).get());
    }
  });
}

WARPSIM_API CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return call([&] { give_variable(*Handles<Module>::get(module), name, address, bytes); });
}

WARPSIM_API CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options, void** values,
                                       unsigned count, CUlibraryOption* /*hints*/, void** /*hint_values*/,
                                       unsigned /*hint_count*/) {
  return call([&] {
    require(library != nullptr);
    *library =
        handle_of<CUlibrary>(CompilerLog(count, options, values).record([&] { return Library::load(image); }).get());
  });
}

WARPSIM_API CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options, void** values,
                                           unsigned count, CUlibraryOption* /*hints*/, void** /*hint_values*/,
                                           unsigned /*hint_count*/) {
  return call([&] {
    require(library != nullptr);
    *library = handle_of<CUlibrary>(CompilerLog(count, options, values).record([&] { return load_file(path); }).get());
  });
}

WARPSIM_API CUresult cuLibraryUnload(CUlibrary library) {
  return call([&] { Handles<Library>::get(library)->unload(); });
}

WARPSIM_API CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return call([&] {
    const auto library = Handles<Library>::get(handle);
    require(library->code()->find_kernel(&argument(name)).has_value(), Status::NotFound);
    argument(kernel) = handle_of<CUkernel>(library->kernel(name).get());
  });
}

WARPSIM_API CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return call([&] { argument(count) = Handles<Library>::get(library)->code()->kernel_names().size(); });
}

WARPSIM_API CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary handle) {
  return call([&] {
    const auto library = Handles<Library>::get(handle);
    const std::vector<std::string> names = library->kernel_names();
    for (std::size_t index = 0; index < count && index < names.size(); ++index) {
      (&argument(kernels))[index] = handle_of<CUkernel>(library->kernel(names[index]).get());
    }
  });
}

WARPSIM_API CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return call([&] { argument(module) = load_module(Handles<Library>::get(library)); });
}

WARPSIM_API CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return call([&] { give_variable(*Handles<Library>::get(library)->module_in(context()), name, address, bytes); });
}

WARPSIM_API CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return call([&] {
    const auto module = Handles<Library>::get(library)->module_in(context());
    const auto index = module->code().find_variable(&argument(name));
    require(index && module->code().variables()[*index].managed, Status::NotFound);
    give_variable(*module, name, address, bytes);
  });
}

WARPSIM_API CUresult cuLinkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* link) {
  return call([&] {
    require(link != nullptr);
    *link = Handles<Link>::add<CUlinkState>(std::make_shared<Link>(Link{{count, options, values}}));
  });
}

WARPSIM_API CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t size, const char* name,
                                   unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
  return call([&] {
    require(data != nullptr && size > 0);
    Handles<Link>::get(link)->add(type, {static_cast<const char*>(data), size}, name);
  });
}

WARPSIM_API CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path, unsigned /*count*/,
                                   CUjit_option* /*options*/, void** /*values*/) {
  return call([&] { Handles<Link>::get(link)->add(type, read_image_file(path), path); });
}

/// In place of a cubin it gives a fatbin of the PTX, which every loading call takes.
WARPSIM_API CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* size) {
  return call([&] {
    const auto link = Handles<Link>::get(handle);
    link->log.record([&] { link->complete(); });
    set_if_wanted(image, link->image.data());
    set_if_wanted(size, link->image.size());
  });
}

WARPSIM_API CUresult cuLinkDestroy(CUlinkState link) {
  return call([&] { Handles<Link>::remove(link); });
}
