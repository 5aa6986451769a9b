---@meta
-- What brainyard gives to scripts, for the Lua language server. The server itself never loads this file.

--- An integer beyond 2^53. It works with `==`, `<`, `..` and `tostring`, and as a table key.
---@class OpaqueId

---@alias Id integer|OpaqueId

--- What a blackboard, an event or a command can hold. A table with keys 1 to n is a list.
---@alias Value nil|boolean|number|string|OpaqueId|table

---@alias Status
---| boolean|nil
---| "success"
---| "failure"
---| "running" # Call again next tick.
---| "waiting" # Call again when a result or an event comes.

--- The agent that is running.
---@class Blackboard
local bb = {}

--- Looks in the enclosing scopes, then the agent, then the world. A table comes back as a copy.
---@param key string
---@param default? any Returned if the key is unset.
---@return any
function bb:get(key, default) end

--- Writes to the nearest scope that holds the key, else to the agent. Nil unsets it.
---@param key string
---@param value Value
---@param notify? boolean Run the key's watchers even if the value is the same.
function bb:set(key, value, notify) end

--- Writes in the nearest Scope.
---@param key string
---@param value Value
function bb:setLocal(key, value) end

--- Reads the world's entity table.
---@param id Id?
---@param key string
---@return any
function bb:entity(id, key) end

--- Reads a table of the game file: the row with that key or nil, or for a grouped table the list of its rows.
---@param table string
---@param key Id|string|nil
---@return table?
function bb:row(table, key) end

---@alias Filter fun(id: Id, distance: number): any

--- The things at most `radius` from the agent, nearest first. It needs `space` in the game file.
---@param radius number
---@param filter? Filter
---@return Id[]
function bb:near(radius, filter) end

---@param radius number
---@param filter? Filter
---@return Id?
function bb:nearest(radius, filter) end

---@param radius number
---@param filter? Filter
---@return integer
function bb:count_near(radius, filter) end

---@param point table?
---@param radius number
---@param filter? Filter
---@return Id[]
function bb:near_point(point, radius, filter) end

--- The ids in the agent's group, ascending, with its own.
---@return Id[]
function bb:members() end

--- Takes every queued event of that name.
---@param name string
---@return any[] data Oldest first. An event without data is an empty table.
function bb:events(name) end

--- Sends an event, which arrives next tick.
---@param to Id|"group"|"world"
---@param name string
---@param data? Value
function bb:send(to, name, data) end

--- Sends a command.
---@param action string
---@param args? table<string, Value>
function bb:emit(action, args) end

--- Sends a command that the game will answer. It is cancelled if the node ends or is aborted first.
---@param action string
---@param args? table<string, Value>
---@return integer id
function bb:request(action, args) end

---@param id integer
---@return "running"|"success"|"failure" status
---@return any ... The game's values.
function bb:result(id) end

---@param id integer
function bb:cancel(id) end

--- A table of plain values for this run of this node for this agent.
---@return table
function bb:memory() end

---@return Id
function bb:id() end

---@return number seconds Game time.
function bb:now() end

---@return integer
function bb:tick() end

--- How many children the node has.
---@return integer
function bb:children() end

--- Draws from the agent's own stream, as math.random does.
---@param low? integer
---@param high? integer
---@return number
function bb:random(low, high) end

--- Writes to the server's log, at a bounded rate.
---@param ... any
function bb:log(...) end

---@class Argument
---@field name string
---@field type? string int, float, bool, string or json; then `[]` for a list, then `?` if it is optional.
---@field default? Value
---@field desc? string
---@field options? string[]

---@class Description
---@field doc? string
---@field type? "action"|"condition"|"decorator"|"composite"
---@field args? Argument[] Without it, the node takes any.
---@field input? string[] Labels. A final `?` makes one optional, and a final `...` lets it repeat.
---@field output? string[]
---@field abort? fun(bb: Blackboard, args: table, ...: any) Called after the node's commands are cancelled.

---@alias Run fun(bb: Blackboard, args: table, ...: any): Status, ...: any

---@class Task: Description
---@field run Run Takes the inputs, and returns a status and then the outputs.

--- A status, or the number of the child to run, from 1.
---@alias Step Status|integer

---@class Parent: Description
---@field children? integer How many it needs. Without it, one or more.
---@field parallel? boolean Children run side by side, and `after` gets nil for one that is still running.
---@field run fun(bb: Blackboard, args: table, ...: any): Step, ...: any
---@field after? fun(bb: Blackboard, args: table, child: integer, succeeded: boolean?, ...: any): Step, ...: any
---@field recheck? fun(bb: Blackboard, args: table, child: integer, ...: any): Step, ...: any

brainyard = {}

---@param name string
---@param task Task|Run
function brainyard.task(name, task) end

--- Defines a composite or a decorator.
---@param name string
---@param spec Parent
function brainyard.node(name, spec) end

--- Runs before an agent's tree when the key has changed.
---@param key string
---@param watcher fun(bb: Blackboard, new: any, old: any)
function brainyard.watch(key, watcher) end

--- Defines a tree, in the nested or the task dialect.
---@param name string
---@param tree table
function brainyard.tree(name, tree) end

--- An integer too large to write as a number.
---@param digits string
---@return Id
function brainyard.id(digits) end

TaskRegistry = { register = brainyard.task }

--- The function of a task that has been defined.
---@param name string
---@return Run?
function TaskRegistry.get(name) end
