-- Running the `memd` command, for what the socket can't do.
local uv = vim.uv or vim.loop
local M = {}

local function command()
  return vim.g.memd_command or "memd"
end

local function last_line(lines)
  return vim.trim(table.concat(lines, "\n")):match("[^\n]*$")
end

--- Any command starts a stopped daemon. Calls `done(problem, socket)`, and returns a function that gives up.
function M.start_daemon(done)
  local streams = { stdout = {}, stderr = {} }
  local function keep(_, lines, name)
    streams[name] = lines
  end
  local started, job = pcall(vim.fn.jobstart, { command(), "status", "--json" }, {
    stdin = "null",
    stdout_buffered = true,
    stderr_buffered = true,
    on_stdout = keep,
    on_stderr = keep,
    on_exit = function(_, status)
      local decoded, report = pcall(vim.json.decode, last_line(streams.stdout))
      if status == 0 and decoded and type(report) == "table" and report.socket then
        return done(nil, report.socket)
      end
      local cause = last_line(streams.stderr):gsub("^memd: ", "")
      done(cause ~= "" and cause or "`memd status` did not name the socket")
    end,
  })
  if not started or job <= 0 then
    done(("can't run %s; set g:memd_command to its path"):format(command()))
  end
  return function()
    pcall(vim.fn.jobstop, job)
  end
end

--- In a process that outlives the editor. It reads a nameless file, as a pipe would close with the editor.
function M.remember_detached(note)
  local input, path = assert(uv.fs_mkstemp(vim.fn.tempname() .. "XXXXXX"))
  uv.fs_unlink(path)
  uv.fs_write(input, note.text, 0)
  local args = { "remember", "-", note.project and "--project=" .. note.project }
  local process = uv.spawn(command(), { args = args, stdio = { input }, detached = true }, function() end)
  if process then
    process:unref()
  end
  uv.fs_close(input)
end

return M
