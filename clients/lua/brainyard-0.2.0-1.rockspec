rockspec_format = "3.0"
package = "brainyard"
version = "0.2.0-1"
source = { url = "file://brainyard-0.2.0.tar.gz" }
description = {
  summary = "Connects a game to brainyard, a server for behavior trees.",
  detailed = "Inside skynet it needs nothing more. Elsewhere it needs luasocket, and for TLS luasec.",
}
dependencies = { "lua >= 5.1, < 5.6" }
build = {
  type = "builtin",
  modules = {
    brainyard = "brainyard.lua",
    ["brainyard.arrays"] = "brainyard/arrays.lua",
    ["brainyard.blocks"] = "brainyard/blocks.lua",
    ["brainyard.column"] = "brainyard/column.lua",
    ["brainyard.commands"] = "brainyard/commands.lua",
    ["brainyard.decode"] = "brainyard/decode.lua",
    ["brainyard.dispatch"] = "brainyard/dispatch.lua",
    ["brainyard.encode"] = "brainyard/encode.lua",
    ["brainyard.fields"] = "brainyard/fields.lua",
    ["brainyard.integers"] = "brainyard/integers.lua",
    ["brainyard.kept"] = "brainyard/kept.lua",
    ["brainyard.lookup"] = "brainyard/lookup.lua",
    ["brainyard.luasec"] = "brainyard/luasec.lua",
    ["brainyard.luasocket"] = "brainyard/luasocket.lua",
    ["brainyard.notes"] = "brainyard/notes.lua",
    ["brainyard.pieces"] = "brainyard/pieces.lua",
    ["brainyard.plain_forms"] = "brainyard/plain_forms.lua",
    ["brainyard.session"] = "brainyard/session.lua",
    ["brainyard.sheet"] = "brainyard/sheet.lua",
    ["brainyard.skynet"] = "brainyard/skynet.lua",
    ["brainyard.views"] = "brainyard/views.lua",
    ["brainyard.world"] = "brainyard/world.lua",
  },
}
