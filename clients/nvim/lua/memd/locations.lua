-- Where the daemon's socket is. This follows memd_client/locations.py.
local uv = vim.uv or vim.loop
local M = {}

local LONGEST_SOCKET_PATH = 103

local function variable(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

-- Like Python's abspath(expanduser(path)): no wildcards, and `..` is resolved without looking at the disk.
local function absolute(path)
  if path == "~" or vim.startswith(path, "~/") then
    path = uv.os_homedir() .. path:sub(2)
  elseif vim.startswith(path, "~") then
    return nil -- another user's home
  elseif not vim.startswith(path, "/") then
    path = vim.fn.getcwd() .. "/" .. path
  end
  local parts = {}
  for part in path:gmatch("[^/]+") do
    if part == ".." then
      table.remove(parts)
    elseif part ~= "." then
      table.insert(parts, part)
    end
  end
  return "/" .. table.concat(parts, "/")
end

--- Nil in the rare cases where only `memd status` can say.
function M.socket()
  local chosen = variable("MEMD_SOCKET")
  local path = absolute(chosen or (variable("MEMD_HOME") or "~/.local/state/memd") .. "/memd.sock")
  return path and #path <= LONGEST_SOCKET_PATH and path or nil
end

return M
