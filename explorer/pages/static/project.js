// The project's part of the strip: its name and files, Undo, and files on offer from other pages.
const COOKIE_DAYS = 400

function showProject(model, $) {
  const element = (name, properties, ...children) => {
    const made = Object.assign(document.createElement(name), properties)
    made.append(...children)
    return made
  }
  const send = (action, label = "") => () => model.send_msg({action, label})
  const {name, files, undo, notice, offers = []} = model.project
  $(".undo").hidden = $(".project").hidden = !files
  $(".undo").disabled = !undo
  $(".undo").onclick = send("undo")
  $(".project").textContent = name ? `Project: ${name}` : "No project yet"
  $(".project").title = files?.length ? `This page has ${files.join(", ")}` : "Your work is kept here as you go"
  $(".offers").replaceChildren(
    ...(notice ? [element("p", {role: "status"}, notice)] : []),
    ...offers.map((label) => element("p", {},
      `This project has a newer file: ${label}. `,
      element("button", {onclick: send("take", label)}, "Use it here"),
      element("button", {onclick: send("decline", label)}, "Not here"))),
  )
}

// A link to another page stays in this tab's project, whatever other tabs have opened.
function keepToProject(model) {
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node.localName === "a")
    if (!model.project.id || !link?.getAttribute("href")?.startsWith("?page=")) return
    link.setAttribute("href", `${link.search.replace(/&project=\w*/, "")}&project=${model.project.id}${link.hash}`)
  }, true)
}

// Setting it again renews it. Of two new tabs, the first one's token holds.
function keepCookie(model) {
  const [name, offered] = model.cookie
  if (!name) return
  const token = document.cookie.match(new RegExp(`(?:^|; )${name}=([0-9a-f]{32})`))?.[1] ?? offered
  const path = location.pathname.replace(/\/$/, "") || "/"
  const secure = location.protocol === "https:" ? "; secure" : ""
  document.cookie = `${name}=${token}; path=${path}; max-age=${COOKIE_DAYS * 86400}; samesite=lax${secure}`
  if (token !== offered) model.send_msg({action: "cookie", token})
}
