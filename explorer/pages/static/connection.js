// When the server is lost, the page says so, takes no input, and loads again as soon as the server is back.
// One that hangs, or a network that drops, closes nothing: so the page also asks for a small file now and then.
const RETRY_MS = 1500, PROBE_MS = 3000, PATIENCE_MS = 8000

function watchConnection(setOffline) {
  let leaving = false, lost = false
  addEventListener("pagehide", () => { leaving = true })
  // Back may bring a page whose connection has ended.
  addEventListener("pageshow", (event) => event.persisted && location.reload())

  const notice = Object.assign(document.createElement("p"), {role: "alert", className: "connection-lost"})
  notice.style.cssText = "position:fixed;inset:0 0 auto;z-index:9999;margin:0;padding:13px;text-align:center;" +
    "background:#b0124a;color:#fff;font:500 16px Roboto,system-ui,sans-serif"
  function announce(text) {
    notice.textContent = `${text} It will come back by itself.`
    document.documentElement.append(notice)
    setOffline(true)
  }

  function isAnswering() {
    const icon = `${location.pathname.replace(/\/$/, "")}/assets/icon.svg`
    return fetch(icon, {cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS)}).then((reply) => reply.status < 500, () => false)
  }

  // A server that was only slow still has the session, so nothing is reloaded.
  async function probe() {
    const isWell = document.hidden || await isAnswering()
    if (leaving || lost) return
    if (!isWell && !notice.isConnected) announce("The server is not answering, so this page may be out of date.")
    if (isWell && notice.isConnected) {
      notice.remove()
      setOffline(false)
    }
    setTimeout(probe, PROBE_MS)
  }
  setTimeout(probe, PROBE_MS)

  async function retry() {
    await isAnswering() ? location.reload() : setTimeout(retry, RETRY_MS)
  }

  function onLost() {
    if (leaving || lost) return
    lost = document.body.inert = true
    announce("The connection to the server is lost, so this page is out of date.")
    setTimeout(retry, RETRY_MS)
  }

  // Following a link closes the connection too, a moment before the page goes.
  for (const doc of window.Bokeh.documents) doc.on_event("connection_lost", () => setTimeout(onLost, 400))
}
