// Shows the markup of pages/pair_buttons.py, and sends each verdict with the pair that it was given on.
export function render({model, el}) {
  el.innerHTML = `<div></div><p class="refusal" role="alert" hidden></p>`
  const [body, problem] = el.children
  const draw = () => { body.innerHTML = model.object }

  body.onclick = (event) => {
    const target = event.target.closest(".verdicts button")
    if (!target) return
    problem.hidden = true
    for (const button of target.parentNode.children) button.ariaPressed = button === target
    model.send_msg({pair: JSON.parse(target.parentNode.dataset.pair), verdict: target.value})
  }

  function press(event) {
    const typing = event.composedPath()[0].matches?.("input:not([type=file], [type=checkbox]), textarea, select")
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !body.checkVisibility()) return
    if (event.target.closest?.(".jp-Notebook")) return  // there, the keys run the notebook's commands
    const buttons = [...body.querySelectorAll("[aria-keyshortcuts]")]
    buttons.find((button) => button.ariaKeyShortcuts === event.key?.toUpperCase())?.click()
  }

  model.on("msg:custom", (message) => {
    draw()
    Object.assign(problem, {textContent: message.problem, hidden: false})
  })
  problem.onclick = () => { problem.hidden = true }
  model.on("object", draw)
  document.addEventListener("keydown", press)
  model.on("remove", () => document.removeEventListener("keydown", press))
  draw()
}
