// When the server is lost, the page says so, takes no input, and loads again as soon as the server is back.
const RETRY_MS = 1500

function watchConnection(setState) {
  let leaving = false, lost = false
  addEventListener("pagehide", () => { leaving = true })
  // Back may bring a page whose connection has ended.
  addEventListener("pageshow", (event) => event.persisted && location.reload())

  async function retry() {
    try {
      const icon = `${location.pathname.replace(/\/$/, "")}/assets/icon.svg`
      const reply = await fetch(icon, {cache: "no-store", signal: AbortSignal.timeout(10_000)})
      if (reply.status < 500) return location.reload()
    } catch { /* still away */ }
    setTimeout(retry, RETRY_MS)
  }

  function onLost() {
    if (leaving || lost) return
    lost = true
    setState("offline")
    document.body.inert = true
    const notice = Object.assign(document.createElement("p"), {
      role: "alert",
      className: "connection-lost",
      textContent: "The connection to the server is lost, so this page is out of date. It will come back by itself.",
    })
    notice.style.cssText = "position:fixed;inset:0 0 auto;z-index:9999;margin:0;padding:13px;text-align:center;" +
      "background:#b0124a;color:#fff;font:500 16px Roboto,system-ui,sans-serif"
    document.documentElement.append(notice)
    setTimeout(retry, RETRY_MS)
  }

  // Following a link closes the connection too, a moment before the page goes.
  for (const doc of window.Bokeh.documents) doc.on_event("connection_lost", () => setTimeout(onLost, 400))
}
