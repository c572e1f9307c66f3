# Script behind segue_embed: writes FILES to OUTPUT as the C table SYMBOL.

set(source "#include \"base/embedded.h\"\n\nconst embedded_file ${SYMBOL}[] = {\n")
foreach(file IN LISTS FILES)
  get_filename_component(name ${file} NAME)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND source "    {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    {0},\n};\n")
