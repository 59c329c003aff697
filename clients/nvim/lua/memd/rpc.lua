-- MessagePack-RPC over the daemon's socket. `rpcrequest` would block the editor, with no timeout.
local uv = vim.uv or vim.loop
local locations = require("memd.locations")
local program = require("memd.program")
local M = {}

local DEFAULT_TIMEOUT = 30 -- seconds
local reported_socket -- what `memd status` last said

-- Calls `done(problem, result)` or, if nothing listens, `down()`. Returns a function that hangs up.
local function exchange(path, request, done, down)
  local pipe, unpacker = uv.new_pipe(false), vim.mpack.Unpacker()

  local function on_data(failure, data)
    if not data then
      return done("the daemon closed the connection" .. (failure and ": " .. failure or ""))
    end
    local decoded, reply = pcall(unpacker, data)
    if not decoded or (reply ~= nil and (type(reply) ~= "table" or #reply ~= 4)) then
      done(path .. " is not memd's socket")
    elseif reply and reply[3] ~= vim.NIL then
      done((tostring(reply[3]):gsub("^[%l_]+: ", "")))
    elseif reply then
      done(nil, reply[4])
    end
  end

  local socket = uv.fs_stat(path)
  if socket and socket.uid ~= uv.getuid() then
    done(path .. " belongs to another user")
  else
    pipe:connect(path, function(failure)
      if failure == "ENOENT" or failure == "ECONNREFUSED" then
        down()
      elseif failure then
        done(("can't reach the daemon at %s: %s"):format(path, failure))
      else
        pipe:read_start(on_data)
        pipe:write(request)
      end
    end)
  end
  return function()
    pipe:close()
  end
end

--- Returns at once, and later calls `done(problem, result)` exactly once. A stopped daemon is started.
function M.call(method, params, done)
  local request = vim.mpack.encode({ 0, 1, method, { params } })
  local timeout = tonumber(vim.g.memd_timeout) or DEFAULT_TIMEOUT
  local timer, cleanups, finished = uv.new_timer(), {}, false

  local finish = vim.schedule_wrap(function(problem, result)
    if finished then
      return
    end
    finished = true
    timer:close()
    for _, cleanup in ipairs(cleanups) do
      cleanup()
    end
    done(problem, result)
  end)

  local function on_started(problem, path)
    if problem or finished then
      return finish(problem)
    end
    reported_socket = path
    table.insert(cleanups, exchange(path, request, finish, function()
      finish("no daemon is running at " .. path)
    end))
  end

  local start = vim.schedule_wrap(function()
    if not finished then
      table.insert(cleanups, program.start_daemon(on_started))
    end
  end)

  uv.update_time() -- the loop's clock stood still while the editor was busy
  timer:start(math.ceil(timeout * 1000), 0, function()
    finish(("no answer from the daemon in %g s"):format(timeout))
  end)
  local path = locations.socket() or reported_socket
  if path then
    table.insert(cleanups, exchange(path, request, finish, start))
  else
    start()
  end
end

return M
