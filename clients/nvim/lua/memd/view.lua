-- Showing records. Stored text stays text: it reaches no Ex command, format string or modeline.
local M = {}

local LABEL_LENGTH = 80

local function one_line(text)
  return vim.trim((text:gsub("[%c ]+", " ")))
end

function M.say(text, level)
  vim.notify("memd: " .. one_line(text), level)
end

function M.fail(text)
  M.say(text, vim.log.levels.ERROR)
end

local function heading(record)
  local facts = { os.date("%Y-%m-%d", math.floor(record.time)), record.name or record.role or record.kind }
  facts[#facts + 1] = record.project
  facts[#facts + 1] = record.outdated and "outdated" or nil
  facts[#facts + 1] = record.contested and "contested" or nil
  facts[#facts + 1] = record.low_trust and "low trust" or nil
  return one_line(table.concat(facts, " · "))
end

function M.label(hit)
  local opening = vim.fn.strcharpart(one_line(hit.title or hit.text), 0, LABEL_LENGTH)
  return ("%3.0f%%  %s  (%s)"):format(hit.relevance * 100, opening, heading(hit))
end

local function enter(command, buffer)
  local entered, problem = pcall(vim.api.nvim_command, command .. " " .. buffer)
  if not entered then
    M.fail(tostring(problem))
  end
end

function M.open_file(path)
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].modeline = false
  vim.bo[buffer].buflisted = true
  enter("hide buffer", buffer)
end

local function open_read_only(text)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\r?\n"))
  for option, value in pairs({ modeline = false, modifiable = false, readonly = true, bufhidden = "wipe" }) do
    vim.bo[buffer][option] = value
  end
  enter("sbuffer", buffer)
end

function M.open_text(record)
  open_read_only(heading(record) .. "\n\n" .. record.text)
end

local function change_text(change)
  local facts = { change.id, os.date("%Y-%m-%d %H:%M", math.floor(change.time)), change.agent }
  facts[#facts + 1] = change.outdated and "outdated" or nil
  local lines = { table.concat(facts, " · ") }
  lines[#lines + 1] = change.proposal and "Before that: " .. change.proposal
  lines[#lines + 1] = change.request and "User: " .. change.request
  lines[#lines + 1] = change.outcome and "Agent: " .. change.outcome
  if change.commit then
    local label = change.inferred and "Probably in commit" or "Commit"
    lines[#lines + 1] = ("%s %s: %s"):format(label, change.commit:sub(1, 8), change.subject or "")
  end
  return table.concat(vim.tbl_map(one_line, lines), "\n")
end

function M.open_changes(found)
  local title = ("%s: %d of %d turns. %s"):format(found.path, #found.changes, found.total, found.notice or "")
  open_read_only(one_line(title) .. "\n\n" .. table.concat(vim.tbl_map(change_text, found.changes), "\n\n"))
end

return M
