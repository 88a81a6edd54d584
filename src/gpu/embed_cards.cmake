# Writes built_in_cards.cpp, which holds the text of each file in CARDS.

set(entries "")
foreach(card ${CARDS})
  cmake_path(GET card STEM name)
  file(READ ${card} text)
  string(APPEND entries "      {\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()

file(WRITE built_in_cards.cpp "#include \"gpu/built_in_cards.hpp\"

std::span<const warpsim::gpu::BuiltInCard> warpsim::gpu::built_in_cards() {
  static constexpr BuiltInCard kCards[] = {
${entries}  };
  return kCards;
}
")
