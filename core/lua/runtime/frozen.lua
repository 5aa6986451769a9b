-- Views of the globals and libraries, which scripts can write to only while they load.
local error, type, setmetatable = error, type, setmetatable

local behind = {}

local frozen = {
  loading = true,
  written = false, -- Whether a script has written to any of them.
  behind = behind, -- For each view, the table that it shows.
}

---@param real table
---@param prefix string Goes before a key in the error.
---@return table
function frozen.view(real, prefix)
  local view = setmetatable({}, {
    __index = real,
    __metatable = false,
    __newindex = function(_, key, value)
      if not frozen.loading then
        error("cannot set the global '" .. prefix .. (type(key) == "string" and key or "?") .. "' once scripts have "
          .. "loaded; use a local, or keep state in bb:memory() or with bb:set()")
      end
      real[key], frozen.written = value, true
    end,
  })
  behind[view] = real
  return view
end

return frozen
