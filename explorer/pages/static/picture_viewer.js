// Shows the thumbnail at once, and the large picture when pages/picture_viewer.py has sent it.
const PICTURES = "img[data-item]"

export function render({model, el}) {
  el.innerHTML = `<dialog aria-label="Enlarged picture"><img referrerpolicy="no-referrer"><p></p><nav>
    <button>← Previous</button><button>Next →</button><button autofocus>Close</button></nav></dialog>`
  const dialog = el.firstChild, [picture, caption, buttons] = dialog.children, [previous, next, close] = buttons.children
  let before, after, number = model.request[0] ?? 0

  function show(tile) {
    if (!tile) return
    const gallery = [...(tile.parentNode?.querySelectorAll(PICTURES) ?? [])], at = gallery.indexOf(tile)
    before = gallery[at - 1]
    after = gallery[at + 1]
    previous.ariaDisabled = !before
    next.ariaDisabled = !after
    Object.assign(picture, {src: tile.src, alt: tile.alt})
    caption.textContent = tile.title
    model.request = [++number, tile.dataset.item]
    if (!dialog.open) dialog.showModal()
  }

  function open(event) {
    const path = event.composedPath(), [target] = path
    if (!path.includes(el.getRootNode().host?.getRootNode())) return
    const entered = event.key === "Enter" && target.matches(".gallery") && target.querySelector(PICTURES)
    const clicked = event.type === "click" && target.matches?.(PICTURES) && target
    if (entered || clicked) {
      event.preventDefault()  // a picture in a <summary> would also open its line
      show(entered || clicked)
    }
  }

  previous.onclick = () => show(before)
  next.onclick = () => show(after)
  dialog.onclick = ({target}) => { if (target === dialog || target === close) dialog.close() }
  dialog.onkeydown = ({key}) => show({ArrowLeft: before, ArrowRight: after}[key])
  model.on("reply", () => { if (model.reply[0] === number) picture.src = model.reply[1] })
  for (const type of ["click", "keydown"]) {
    document.addEventListener(type, open)
    model.on("remove", () => document.removeEventListener(type, open))
  }
}
