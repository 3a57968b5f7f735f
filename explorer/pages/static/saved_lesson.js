const $ = (selector) => document.querySelector(selector)
const states = document.querySelectorAll("template"), choices = [...$("#choices").children]
let guess = document.body.dataset.guess

function show() {
  const state = states[$("input").value], parts = state.content.cloneNode(true)
  $("output").textContent = state.dataset.label
  $("#story").textContent = state.dataset.story
  for (const verdict of parts.querySelectorAll("[data-guess]")) if (verdict.dataset.guess !== guess) verdict.remove()
  parts.querySelector(guess ? ".before" : ".after").remove()
  $("main").replaceChildren(parts)
  for (const choice of choices) choice.ariaPressed = choice.value === guess
}

$("input").oninput = show
for (const choice of choices) choice.onclick = () => { guess = choice.value; show() }
show()
