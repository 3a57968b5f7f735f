// The project's part of the strip: its name and files, Undo, news, and questions.

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties)
  made.append(...children)
  return made
}

function showProject(model, $) {
  const {name, files, undo, notice} = model.project
  $(".undo").hidden = $(".project").hidden = !files
  $(".undo").disabled = !undo
  $(".undo").title = undo ? `Take back ${undo}` : "Nothing to take back"
  $(".undo").onclick = () => model.send_msg({action: "undo"})
  $(".project").textContent = name ?? ""
  $(".project").title = files?.length ? `This project has ${files.join(", ")}` : "Your work is kept here as you go"
  $(".offers").replaceChildren(...(notice ? [element("p", {role: "status"}, notice)] : []))
}

// Closing it in any other way than by a choice cancels.
function showQuestion(model, $) {
  const {text, choices} = model.question, dialog = $(".asking")
  if (!text) {
    dialog.close()
    return dialog.replaceChildren()
  }
  const answer = (label) => () => model.send_msg({action: "answer", label})
  const buttons = [...choices, "Cancel"].map((label) => element("button", {onclick: answer(label)}, label))
  dialog.replaceChildren(element("p", {}, text), element("div", {}, ...buttons))
  dialog.oncancel = answer("Cancel")
  if (!dialog.open) dialog.showModal()
  buttons.at(-1).focus()
}

// A link to another page stays in this tab's project, whatever other tabs have opened.
function keepToProject(model) {
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node.localName === "a")
    if (!model.project.id || model.project.id === "none" || !link?.getAttribute("href")?.startsWith("?page=")) return
    link.setAttribute("href", `${link.search.replace(/&project=\w*/, "")}&project=${model.project.id}${link.hash}`)
  }, true)
}
