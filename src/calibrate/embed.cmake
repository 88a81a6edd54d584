# Writes microbenchmarks.cpp, which holds the text of each file in FILES.

set(entries "")
foreach(file ${FILES})
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND entries "      {\"${name}\", R\"cuda(${text})cuda\"},\n")
endforeach()

file(WRITE microbenchmarks.cpp "#include \"calibrate/microbenchmarks.hpp\"

std::span<const warpsim::calibrate::SourceFile> warpsim::calibrate::microbenchmark_sources() {
  static constexpr SourceFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
