-- What is fixed for the whole run. It is filled in as the adapter loads.

---@class swarm.Settings
---@field file string The adapter's.
---@field folder string The adapter's, with a final slash.
---@field target table
---@field vars table?
---@field timeout number
---@field tick_seconds number
---@field seed number
---@field adapter table
---@field framer swarm.Framer
return {}
