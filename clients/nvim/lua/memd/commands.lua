-- The commands.
local buffer = require("memd.buffer")
local program = require("memd.program")
local rpc = require("memd.rpc")
local view = require("memd.view")
local M = {}

local MOST_HITS = 20
local LEAST_RELATED = 0.2 -- `recall` returns its best matches however weak they are

local unanswered = {} -- the notes on their way to the daemon, as a set

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("memd", {}),
  callback = function()
    for note in pairs(unanswered) do
      program.remember_detached(note) -- one that did arrive is only confirmed
    end
  end,
})

local function ask(method, params, done)
  rpc.call(method, params, function(problem, result)
    if problem then
      return view.fail(problem)
    end
    done(result)
  end)
end

local function open(hit)
  if hit.path and vim.fn.filereadable(hit.path) == 1 then
    view.open_file(hit.path)
  elseif hit.partial then
    ask("get", { id = hit.id }, view.open_text)
  else
    view.open_text(hit)
  end
end

local function pick(params, least_relevance, if_none)
  params.limit, params.cwd = MOST_HITS, buffer.folder()
  ask("recall", params, function(found)
    local hits = vim.tbl_filter(function(hit)
      return hit.relevance >= least_relevance
    end, found.hits)
    if #hits == 0 then
      return view.say(if_none .. " " .. (found.notice or ""))
    end
    local prompt = found.mode == "words" and "memd (by words only):" or "memd:"
    vim.ui.select(hits, { prompt = prompt, kind = "memd", format_item = view.label }, function(hit)
      if hit then
        open(hit)
      end
    end)
  end)
end

function M.recall(query)
  local function search(text)
    if text and text:find("%S") then
      pick({ query = text }, 0, "Nothing matches.")
    end
  end
  if query == "" then
    vim.ui.input({ prompt = "Recall: " }, search)
  else
    search(query)
  end
end

function M.related()
  local file = buffer.file()
  if not file then
    return view.fail("this buffer has no file")
  end
  local query = vim.fn.fnamemodify(file, ":t") .. "\n" .. buffer.opening()
  pick({ query = query, kind = { "note", "rule" }, only_project = true }, LEAST_RELATED, "No related notes.")
end

function M.blame(command)
  local file = buffer.file()
  if not file then
    return view.fail("this buffer has no file")
  end
  -- The lines of an unsaved buffer aren't those that git sees.
  local line = not (command.bang or vim.bo.modified) and vim.fn.line(".") or nil
  file = vim.fn.resolve(file)
  ask("blame", { path = file, line = line, cwd = vim.fn.fnamemodify(file, ":h") }, function(found)
    if #found.changes == 0 then
      return view.say(found.notice or "No recorded turn edited this file.")
    end
    view.open_changes(found)
  end)
end

function M.remember(command)
  local note = { text = buffer.selection(command), project = not command.bang and buffer.folder() or nil }
  if not note.text:find("%S") then
    return view.fail("the selection is empty")
  end
  unanswered[note] = true
  rpc.call("remember", note, function(problem, kept)
    if vim.v.exiting ~= vim.NIL then
      return
    end
    unanswered[note] = nil
    if problem then
      vim.fn.setreg("0", (note.text:gsub("%z", "")))
      return view.fail(problem .. " (the text is in register 0)")
    end
    view.say(
      (kept.confirmed and "Known already: " or "Remembered ")
        .. kept.id
        .. "."
        .. (kept.redacted and " Credentials or private passages were left out." or "")
        .. (kept.contradicts and " It may contradict " .. kept.contradicts[1].id .. "." or "")
    )
  end)
end

return M
