-- Uses the language server as a person would, and prints what Neovim then shows, as JSON.
local seen = {}

local function wait_for(name, look)
  assert(vim.wait(60000, function()
    seen[name] = look()
    return seen[name] ~= nil
  end, 20), "never saw " .. name)
end

--- The inlay hints that Neovim holds for the buffer, once one has the text.
local function hints_with(text)
  return function()
    local labels = vim.tbl_map(function(it) return it.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
    return table.concat(labels):find(text, 1, true) and labels or nil
  end
end

--- Picks the first entry of the next menu that has the text.
local function will_pick(text)
  vim.ui.select = function(items, options, choose)
    local titles = vim.tbl_map(options.format_item or tostring, items)
    for at, title in ipairs(titles) do
      if title:find(text, 1, true) then return choose(items[at], at) end
    end
    error(text .. " is not among " .. vim.inspect(titles))
  end
end

vim.cmd.edit("main.tf")
wait_for("clean", hints_with("read at plan"))
vim.cmd("%s/= 7/= 14/")
wait_for("edited", hints_with("replace"))

vim.fn.search("vpc_id")
vim.lsp.buf.hover()
wait_for("hover", function()
  local window = vim.b.lsp_floating_preview
  return window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
end)

wait_for("finding", function() return (vim.diagnostic.get(0)[1] or {}).code end)
vim.fn.search("depends_on")
will_pick("gives up")
vim.lsp.buf.code_action()
wait_for("fixed", hints_with("read at plan"))
wait_for("cleared", function() return #vim.diagnostic.get(0) == 0 or nil end)

vim.cmd("hide edit modules/queue/main.tf")
wait_for("dev", hints_with("instance"))
vim.lsp.handlers["window/showMessageRequest"] = function(_, params) return params.actions[2] end
will_pick("Choose the root")
vim.lsp.buf.code_action()
wait_for("prod", hints_with("3 instances"))

io.stdout:write(vim.json.encode(seen))
