// Python draws the figures. This moves the tree's cut under the pointer, says what is in a cell of the matrix,
// searches a list, and sends a button's edit.
const integers = (base64) => base64 && new Int32Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer)
const numbers = (text) => text.split(" ").map(Number)

export function render({model, el}) {
  el.innerHTML = `<div></div><p class="hover" role="tooltip" hidden></p><style></style>`
  const [board, hover, pictures] = el.children
  const cut = () => board.querySelector(".cut")
  const input = (name) => board.querySelector(`[name=${name}]`)
  const ticks = () => [...board.querySelectorAll("[name=ticked]:checked")]
  let draggedTo = null, asked, cells

  function ask(k) {
    if (k === asked || k < 1 || k > cut().ariaValueMax) return
    asked = k
    model.send_msg({k})
  }

  function drag({clientX, clientY}) {
    const tree = cut().ownerSVGElement, [left, right] = numbers(tree.dataset.span)
    const {x} = new DOMPoint(clientX, clientY).matrixTransform(tree.getScreenCTM().inverse())
    draggedTo = Math.min(Math.max(x, left), right)
    cut().setAttribute("transform", `translate(${draggedTo})`)
    ask(1 + numbers(tree.dataset.merges).filter((merge) => merge > Math.max(x, left)).length)
  }

  function describe({target, clientX, clientY}) {
    hover.hidden = !target.matches(".cells")
    if (hover.hidden) return
    const {items, unit, modelled} = model.cells, box = target.getBoundingClientRect()
    cells ??= ["percent", "together", "shown"].map((name) => integers(model.cells[name]))
    const [row, column] = [(clientY - box.top) / box.height, (clientX - box.left) / box.width]
      .map((share) => Math.min(Math.max(Math.floor(share * items.length), 0), items.length - 1))
    const [percent, together, shown] = cells.map((values) => values?.[row * items.length + column])
    const counts = `${together} of ${shown} ${unit}`
    const value = percent < 0 ? "Nobody saw both" : shown === undefined ? `${percent}%`
      : modelled ? `${percent}% by the model; together in ${counts}` : `Together for ${counts} (${percent}%)`
    hover.textContent = row === column ? items[row] : `${items[row]}\n${items[column]}\n${value}`
    hover.style.left = `${Math.min(clientX + 14, innerWidth - hover.offsetWidth - 20)}px`
    hover.style.top = `${Math.min(clientY + 14, innerHeight - hover.offsetHeight - 4)}px`
  }

  // A ticked row stays in sight, since it will be merged too.
  function search() {
    const wanted = input("search")?.value.trim().toLowerCase()
    if (wanted === undefined) return
    for (const head of board.querySelectorAll(".listing th[scope=row]")) {
      head.parentNode.hidden = !head.textContent.toLowerCase().includes(wanted) && !head.querySelector(":checked")
    }
  }

  // What the user has ticked, typed and focused outlasts new content, such as a live study's.
  function replaceContent() {
    const name = (element) => element.ariaLabel ?? element.value
    const focused = board.querySelector("input:focus, button:focus"), ticked = new Set(ticks().map(name))
    const typed = new Map([...board.querySelectorAll(".tools input")].map((each) => [name(each), each.value]))
    board.innerHTML = model.content
    for (const each of board.querySelectorAll("input, button")) {
      if (each.type === "checkbox") each.checked = ticked.has(name(each))
      else if (each.name) each.value = typed.get(name(each)) ?? ""
      if (focused && name(each) === name(focused)) each.focus({preventScroll: true})
    }
    search()
  }

  board.onpointerdown = (event) => {
    if (!event.target.closest(".cut")) return
    // The figure is replaced during a drag, so the board holds the pointer.
    board.setPointerCapture(event.pointerId)
    board.classList.add("dragging")
    asked = Number(cut().ariaValueNow)
  }
  board.onpointermove = (event) => board.hasPointerCapture(event.pointerId) && cut() ? drag(event) : describe(event)
  board.onlostpointercapture = () => {
    board.classList.remove("dragging")
    draggedTo = asked = null
  }
  board.onpointerleave = () => { hover.hidden = true }
  board.onclick = ({target}) => {
    const edit = target.closest("[data-edit]")?.dataset.edit
    if (!edit) return
    model.send_msg({...JSON.parse(edit), ticked: ticks().map(({value}) => value), text: input("text")?.value ?? ""})
    if (!target.closest(".tools")) return
    for (const tick of ticks()) tick.checked = false
    input("text").value = ""
  }
  board.oninput = search
  board.onkeydown = (event) => {
    if (event.key === "Enter" && event.target === input("text")) board.querySelector(".tools .main").click()
    const step = {ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1}[event.key]
    if (!step || event.target !== cut()) return
    event.preventDefault()
    ask((asked ?? Number(cut().ariaValueNow)) + step)
  }
  board.addEventListener("focusout", ({relatedTarget}) => { if (relatedTarget) asked = null })

  function draw() {
    const focused = cut()?.matches(":focus")
    replaceContent()
    if (draggedTo !== null) cut()?.setAttribute("transform", `translate(${draggedTo})`)
    else if (asked === Number(cut()?.ariaValueNow)) asked = null
    if (focused) cut()?.focus({preventScroll: true})
  }
  model.on("content", draw)
  model.on("cells", () => { cells = undefined })
  const drawPictures = () => { pictures.textContent = model.pictures }
  model.on("pictures", drawPictures)
  drawPictures()
  draw()
}
