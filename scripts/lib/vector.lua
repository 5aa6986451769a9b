-- Vectors in two or three dimensions: `local vector = require "vector"`.
--
-- Every function takes `{ x, y, z }` lists or `{ x = , y = , z = }` maps, as the blackboard holds them, with or
-- without z. A result is a new plain table in the form of the first argument, so it can go straight into a command.

---@alias Vector number[] | { x: number, y: number, z: number? }

local sqrt = math.sqrt

local vector = {}

---@param v Vector
---@return number x
---@return number y
---@return number z 0 in two dimensions.
local function parts(v)
  if type(v) ~= "table" or (v.x or v[1]) == nil then error("expected a vector, not " .. type(v), 3) end
  if v.x then return v.x, v.y, v.z or 0 end
  return v[1], v[2], v[3] or 0
end

---@param v Vector
---@return number x
---@return number y
---@return number z
function vector.parts(v)
  local x, y, z = parts(v)
  return x, y, z
end

---@param model Vector
---@return Vector
local function like(model, x, y, z)
  local flat = z == 0 and (model.z or model[3]) == nil
  if model.x then return { x = x, y = y, z = not flat and z or nil } end
  return flat and { x, y } or { x, y, z }
end

---@param a Vector
---@param b Vector
---@return Vector
function vector.add(a, b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return like(a, ax + bx, ay + by, az + bz)
end

---@param a Vector
---@param b Vector
---@return Vector
function vector.sub(a, b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return like(a, ax - bx, ay - by, az - bz)
end

---@param v Vector
---@param factor number
---@return Vector
function vector.scale(v, factor)
  local x, y, z = parts(v)
  return like(v, x * factor, y * factor, z * factor)
end

---@param a Vector
---@param b Vector
---@return number
function vector.dot(a, b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return ax * bx + ay * by + az * bz
end

---@param a Vector
---@param b Vector
---@return Vector
function vector.cross(a, b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return like(a, ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)
end

---@param v Vector
---@return number
function vector.length(v)
  local x, y, z = parts(v)
  return sqrt(x * x + y * y + z * z)
end

---@param a Vector
---@param b Vector
---@return number
function vector.distance(a, b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  local x, y, z = ax - bx, ay - by, az - bz
  return sqrt(x * x + y * y + z * z)
end

--- The same direction at length 1. A zero vector stays zero, since a command cannot hold NaN.
---@param v Vector
---@return Vector
function vector.normalize(v)
  local x, y, z = parts(v)
  local length = vector.length(v)
  if length == 0 then return like(v, 0, 0, 0) end
  return like(v, x / length, y / length, z / length)
end

--- `a` when `t` is 0, and `b` when it is 1.
---@param a Vector
---@param b Vector
---@param t number
---@return Vector
function vector.lerp(a, b, t)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return like(a, ax + (bx - ax) * t, ay + (by - ay) * t, az + (bz - az) * t)
end

--- The point `step` along the way from `from` to `to`, and never past it. A negative step leads away.
---@param from Vector
---@param to Vector
---@param step number
---@return Vector
function vector.towards(from, to, step)
  local distance = vector.distance(from, to)
  return vector.lerp(from, to, distance == 0 and 0 or math.min(step / distance, 1))
end

--- Turned about the z axis, from x towards y.
---@param v Vector
---@param radians number
---@return Vector
function vector.rotate(v, radians)
  local x, y, z = parts(v)
  local sin, cos = math.sin(radians), math.cos(radians)
  return like(v, x * cos - y * sin, x * sin + y * cos, z)
end

--- From 0 to pi; 0 if either has no length.
---@param a Vector
---@param b Vector
---@return number radians
function vector.angle(a, b)
  return math.atan2(vector.length(vector.cross(a, b)), vector.dot(a, b))
end

return vector
