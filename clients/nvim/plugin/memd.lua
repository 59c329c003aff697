if vim.g.loaded_memd then
  return
end
vim.g.loaded_memd = true

vim.api.nvim_create_user_command("MemdRecall", function(command)
  require("memd.commands").recall(command.args)
end, { nargs = "*", desc = "Search memory" })

vim.api.nvim_create_user_command("MemdRemember", function(command)
  require("memd.commands").remember(command)
end, { range = true, bang = true, desc = "Keep the selection as a note of this project; with !, a global one" })

vim.api.nvim_create_user_command("MemdRelated", function()
  require("memd.commands").related()
end, { desc = "List the notes related to this file" })

vim.api.nvim_create_user_command("MemdBlame", function(command)
  require("memd.commands").blame(command)
end, { bang = true, desc = "Show the turns that changed this line; with !, this file" })
