-- What the commands read from the current buffer.
local M = {}

local OPENING_LINES, OPENING_LENGTH = 200, 2000

--- The file's path, or nil for a terminal, a URL or a buffer with no name.
function M.file()
  local name = vim.api.nvim_buf_get_name(0)
  return vim.bo.buftype == "" and vim.startswith(name, "/") and name or nil
end

--- The daemon finds the project that holds this folder.
function M.folder()
  local file = M.file()
  return file and vim.fn.fnamemodify(file, ":h") or vim.fn.getcwd()
end

function M.opening()
  local lines = vim.api.nvim_buf_get_lines(0, 0, OPENING_LINES, false)
  return table.concat(lines, "\n"):sub(1, OPENING_LENGTH)
end

--- The lines of a command's range, cut to the characters selected if the range is a `v` selection.
function M.selection(command)
  local lines = vim.api.nvim_buf_get_lines(0, command.line1 - 1, command.line2, true)
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if command.range == 2 and vim.fn.visualmode() == "v" and from[2] == command.line1 and to[2] == command.line2 then
    local last = lines[#lines]
    -- The mark is on the first byte of a character.
    local final = vim.o.selection == "exclusive" and "" or vim.fn.matchstr(vim.fn.getline(to[2]):sub(to[3]), ".")
    lines[#lines] = last:sub(1, math.min(#last, to[3] - 1 + #final))
    lines[1] = lines[1]:sub(from[3])
  end
  return table.concat(lines, "\n")
end

return M
