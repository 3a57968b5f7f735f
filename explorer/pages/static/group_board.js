// Python draws the cards. This sends what the user does with them, and shows an item or a group in a dialog.
const FRAME = `<div class="tools"><input type="search" aria-label="Search the items" placeholder="Search the items">
  <button data-do="new">New group</button><button data-do="undo" title="Take back the last correction, also after a reload">Take back</button><div></div></div>
<p class="warning" role="alert" hidden></p><div class="board"></div>
<dialog class="item" aria-label="Item"><img alt=""><p class="whole"></p><p class="muted"></p><nav></nav>
  <nav><select aria-label="Move to"></select><select aria-label="Also put in"></select>
  <button data-do="new">New group…</button><button data-do="remove">Not an example</button><button></button>
  <button data-do="dismiss">Close</button></nav></dialog>
<dialog aria-label="Group"><form method="dialog"><h3></h3>
  <label>Name <input name="title" required autocomplete="off"></label>
  <label>Words: what belongs here, and why <input name="words" autocomplete="off"></label>
  <nav><button class="main">Save</button><select aria-label="Merge into"></select>
  <button type="button" data-do="split">Split</button><button type="button" data-do="delete">Delete</button><button type="button" data-do="dismiss">Cancel</button></nav></form></dialog>
<dialog aria-label="Merge"><form method="dialog"><h3></h3>
  <label>With <select name="other" size="10" required></select></label>
  <nav><button class="main">Merge and keep</button><button type="button" data-do="dismiss">Cancel</button></nav></form></dialog>`
const TYPING_PAUSE_MS = 200

export function render({model, el}) {
  el.innerHTML = FRAME
  const [tools, problem, board, itemDialog, groupDialog, mergeDialog] = el.children
  const [search, , undo, legend] = tools.children, form = groupDialog.firstChild
  const [picture, text, caption, likeliest, others] = itemDialog.children, [move, also, , remove, aside] = others.children
  const merge = form.querySelector("select"), {title: name, words} = form.elements
  const mergeForm = mergeDialog.firstChild, {other} = mergeForm.elements
  let thumbnails, itemSet, drawn, item, editing, pause

  function send(message) {
    problem.hidden = true
    itemDialog.close()
    groupDialog.close()
    model.send_msg(message)
  }

  function offer(select, prompt, except) {
    const groups = model.state.groups.filter((group) => group !== except)
    select.replaceChildren(new Option(prompt, ""), ...groups.map((group) => new Option(group, group)))
    select.hidden = !groups.length
  }

  function showItem(details) {
    item = details.item
    Object.assign(picture, {hidden: !details.picture, src: details.picture ?? "data:,"})
    text.textContent = details.text
    caption.textContent = `Item ${item}${details.seed ? ", one of your examples" : details.where && `, ${details.where}`}`
    likeliest.replaceChildren(...details.choices.map(([group, label]) => {
      const button = Object.assign(document.createElement("button"), {textContent: label, className: "main"})
      Object.assign(button.dataset, {do: "put", item, group})
      return button
    }))
    offer(move, "Move to…")
    offer(also, "Also put in…")
    also.hidden ||= !details.seed
    remove.hidden = !details.seed
    remove.dataset.item = item
    aside.textContent = details.aside ? "Bring back" : "Set aside"
    Object.assign(aside.dataset, {do: details.aside ? "restore" : "aside", item})
    if (!itemDialog.open) itemDialog.showModal()
  }

  // `action` is "new", with the group's first `items`; "save", for one of the user's; or "keep", for a suggested one.
  function showGroup(action, group, items = []) {
    const isOwn = action === "save"
    editing = {action, group, items, words: isOwn ? model.state.words[model.state.groups.indexOf(group)] : ""}
    form.querySelector("h3").textContent = {new: "New group", save: "Edit group", keep: "Keep under your own name"}[action]
    name.value = group
    words.value = editing.words
    offer(merge, "Merge into…", group)
    merge.hidden ||= !isOwn
    for (const button of form.querySelectorAll("[data-do=split], [data-do=delete]")) {
      Object.assign(button, {hidden: !isOwn}).dataset.group = group
    }
    itemDialog.close()
    groupDialog.showModal()
    name.select()
  }

  // Its neighbours in the tree come first.
  function showMerge(group) {
    const {groups, suggested} = model.state, away = (each) => Math.abs(suggested.indexOf(each) - suggested.indexOf(group))
    const lists = {"Your groups": groups, "Suggested": [...suggested].sort((a, b) => away(a) - away(b)).slice(1)}
    editing = {group}
    mergeForm.querySelector("h3").textContent = `Merge “${group}”`
    other.replaceChildren(...Object.entries(lists).filter(([, names]) => names.length).map(([label, names]) => {
      const list = Object.assign(document.createElement("optgroup"), {label})
      list.append(...names.map((each) => new Option(each, each)))
      return list
    }))
    mergeDialog.showModal()
  }

  el.onclick = ({target}) => {
    const button = target.closest("[data-do], [data-item]"), action = button?.dataset.do ?? "show"
    if (target.localName === "dialog" || action === "dismiss") target.closest("dialog").close()
    else if (!button) return
    else if (action === "edit") showGroup("save", button.dataset.group)
    else if (action === "rename") showGroup("keep", button.dataset.group)
    else if (action === "merge") showMerge(button.dataset.group)
    else if (action === "new") showGroup("new", "", itemDialog.open ? [item] : [])
    else send({...button.dataset, do: action})
  }
  form.onsubmit = () => {
    const {action, group, items} = editing, unchanged = action === "save" && words.value === editing.words
    send({do: action, group, items, name: name.value, words: unchanged ? null : words.value})
  }
  mergeForm.onsubmit = () => send({do: "keep", group: editing.group, [model.state.groups.includes(other.value) ? "name" : "with"]: other.value})
  merge.onchange = () => send({do: "save", group: editing.group, name: merge.value, words: null})
  move.onchange = () => send({do: "put", item, group: move.value})
  also.onchange = () => send({do: "also", item, group: also.value})
  search.oninput = () => {
    clearTimeout(pause)
    pause = setTimeout(() => model.send_msg({do: "search", text: search.value}), TYPING_PAUSE_MS)
  }
  board.ondragstart = ({target}) => { item = target.dataset?.item }
  board.ondragover = (event) => { if (event.target.closest("[data-drop]")?.dataset.drop) event.preventDefault() }
  board.ondrop = (event) => {
    event.preventDefault()
    if (item) send({do: "put", item, group: event.target.closest("[data-drop]").dataset.drop})
  }

  function fillPictures() {
    const wanted = []
    for (const image of board.querySelectorAll("img:not([src])")) {
      const id = image.dataset.picture
      if (thumbnails.get(id)) image.src = thumbnails.get(id)
      else if (!thumbnails.has(id)) thumbnails.set(id, null) && wanted.push(id)
    }
    if (wanted.length) model.send_msg({do: "thumbnails", items: wanted})
  }

  function draw() {
    const state = model.state
    if (itemSet !== state.itemSet) [itemSet, thumbnails, drawn, search.value] = [state.itemSet, new Map(), null, ""]
    undo.disabled = !state.canUndo
    legend.innerHTML = state.legend
    for (const part of [board, itemDialog]) part.classList.toggle("pixels", state.pixels)
    if (drawn === state.html) return
    // Someone who answers by keyboard goes on at the same place.
    const focused = el.getRootNode().activeElement
    const buttons = () => [...board.querySelectorAll("button")].filter(({dataset}) => dataset.do === focused?.dataset.do)
    const at = buttons().indexOf(focused)
    board.innerHTML = drawn = state.html
    buttons()[at]?.focus({preventScroll: true})
    fillPictures()
  }

  model.on("msg:custom", (message) => {
    if (message.details) showItem(message.details)
    if (message.problem) Object.assign(problem, {textContent: message.problem, hidden: false})
    for (const [id, uri] of Object.entries(message.thumbnails ?? {})) thumbnails.set(id, uri)
    if (message.thumbnails) fillPictures()
  })
  model.on("state", draw)
  draw()
}
