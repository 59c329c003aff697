-- Does what job.json says, as a user would, and writes what the user would see to seen.json.
local job = vim.json.decode(table.concat(vim.fn.readfile(vim.env.HOME .. "/job.json")))
local seen = { messages = {}, choices = {}, events = {} }
local answered = false

vim.o.modeline = true -- it is off for root
vim.g.memd_timeout, vim.g.memd_command = job.timeout, job.program
vim.notify = function(text)
  table.insert(seen.messages, text)
  table.insert(seen.events, "message")
  answered = true
end
vim.ui.input = function(_, enter)
  enter(job.typed)
end
vim.ui.select = function(items, options, choose)
  seen.choices = vim.tbl_map(options.format_item, items)
  for index, label in ipairs(seen.choices) do
    if job.choose and label:find(job.choose, 1, true) then
      return choose(items[index])
    end
  end
  choose(nil)
  answered = true
end

local function select(text)
  local lines = vim.split(text, "\n")
  vim.fn.search("\\V" .. lines[1], "cw")
  vim.cmd("normal! v")
  vim.fn.search("\\V" .. lines[#lines], "ce")
  vim.cmd("normal! \27")
end

local function run()
  if job.file then
    vim.cmd("edit " .. vim.fn.fnameescape(job.file))
  end
  local first = vim.api.nvim_get_current_buf()
  if job.command == "remember" then
    if job.select then
      select(job.select)
    end
    vim.cmd((job.select and "'<,'>" or "%") .. "MemdRemember" .. (job.everywhere and "!" or ""))
  elseif job.command == "blame" then
    vim.fn.cursor(job.line or 1, 1)
    if job.typed then
      vim.cmd("normal! i" .. job.typed)
    end
    vim.cmd("MemdBlame" .. (job.everywhere and "!" or ""))
  else
    vim.api.nvim_command(job.command == "related" and "MemdRelated" or "MemdRecall " .. (job.query or ""))
  end
  vim.defer_fn(function()
    table.insert(seen.events, "editor ran")
  end, 0)
  if not job.quit then
    assert(vim.wait(90000, function()
      return answered or vim.api.nvim_get_current_buf() ~= first
    end, 10), "nothing happened")
  end
  if job.reload then
    vim.cmd("edit")
  end
  seen.file = vim.api.nvim_buf_get_name(0)
  seen.text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
  seen.read_only = not vim.bo.modifiable
  seen.tab_width = vim.bo.tabstop
  seen.rescued = vim.fn.getreg("0")
  vim.fn.writefile({ vim.json.encode(seen) }, vim.env.HOME .. "/seen.json")
end

local ran, problem = pcall(run)
io.stderr:write(ran and "" or problem)
vim.cmd(ran and "qall!" or "cquit")
