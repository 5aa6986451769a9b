-- A game that is all HTTP or HTTPS. A login gives a token, and each command is a POST.

---@type swarm.Adapter
return {
  start = function(bot)
    local login = bot:http { name = "login", url = "/login", json = bot.account or { user = "bot" .. bot.id } }
    bot.state.headers = { Authorization = "Bearer " .. login:json().token }
  end,

  -- If the request goes wrong, the hook ends there and the command fails.
  command = function(bot, args, action)
    local answer = bot:http({ url = "/" .. action.name, json = args, headers = bot.state.headers }):json()
    for key, value in pairs(answer.state or {}) do bot:set(key, value) end
    if answer.ok then action:succeed() else action:fail() end
  end,
}
