std = "luajit"
max_line_length = 120
include_files = {
  "clients/lua/**/*.lua", "clients/lua/*.rockspec",
  "core/**/*.lua", "scripts/**/*.lua", "scripts/.types/*.lua", "server/**/*.lua", "tools/**/*.lua",
  "tests/**/*.lua", "trees/**/*.lua",
}

-- What the sandbox gives to scripts.
stds.brainyard = {
  read_globals = {
    "TaskRegistry",
    "brainyard",
    "rawlen",
    "utf8",
    math = { fields = { "maxinteger", "mininteger", "tointeger", "type", "ult" } },
    table = { fields = { "move", "pack", "unpack" } },
  },
}
for _, folder in ipairs { "scripts", "server", "tests", "tools", "trees" } do
  files[folder] = { std = "luajit+brainyard" }
end

-- Type stubs have parameters and no bodies.
files["scripts/.types"] = { globals = { "TaskRegistry", "brainyard" }, unused = false, unused_args = false }

-- Swarm adapters, and their type stubs.
table.insert(include_files, "bots/**/*.lua")
files["bots/.types"] = { unused = false, unused_args = false }

-- The client runs on every Lua, and looks before it uses what only some have.
files["clients/lua"] = { std = "max" }
files["clients/lua/*.rockspec"] = { std = "rockspec" }
