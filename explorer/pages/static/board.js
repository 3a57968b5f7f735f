// Python draws the figures. This moves the tree's cut under the pointer, and says what is in a cell of the matrix.
const integers = (base64) => base64 && new Int32Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer)
const numbers = (text) => text.split(" ").map(Number)

export function render({model, el}) {
  el.innerHTML = `<div></div><p class="hover" role="tooltip" hidden></p>`
  const [board, hover] = el.children
  const cut = () => board.querySelector(".cut")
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
  board.onkeydown = (event) => {
    const step = {ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1}[event.key]
    if (!step || event.target !== cut()) return
    event.preventDefault()
    ask((asked ?? Number(cut().ariaValueNow)) + step)
  }
  board.addEventListener("focusout", ({relatedTarget}) => { if (relatedTarget) asked = null })

  function draw() {
    const focused = cut()?.matches(":focus")
    board.innerHTML = model.content
    if (draggedTo !== null) cut()?.setAttribute("transform", `translate(${draggedTo})`)
    else if (asked === Number(cut()?.ariaValueNow)) asked = null
    if (focused) cut()?.focus({preventScroll: true})
  }
  model.on("content", draw)
  model.on("cells", () => { cells = undefined })
  draw()
}
