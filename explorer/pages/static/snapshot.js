// Copies what the page shows into one HTML file that needs no server, no network and no script.
const escaped = (text) => text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`)
const EMPTY_TAGS = new Set(["img", "br", "hr", "input", "col"])

function rulesOf(root) {
  const text = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => {
    try { return [...sheet.cssRules] } catch { return [] }
  }).filter((rule) => !(rule instanceof CSSFontFaceRule || rule instanceof CSSImportRule)).map((rule) => rule.cssText)
  const local = text.join("").replace(/url\((?!["']?(data:|#))[^)]*\)/g, "none")
  return `<style>${local.replaceAll("</", "<\\/")}</style>`
}

function copied(node) {
  if (node.nodeType === Node.TEXT_NODE) return escaped(node.data)
  if (node.nodeType !== Node.ELEMENT_NODE || ["script", "style", "link"].includes(node.localName)) return ""
  if (node.matches(".download, .private, .steps:has(a)")) return ""
  let tag = node.localName
  const attributes = Object.fromEntries([...node.attributes].map(({name, value}) => [name, value]))
  if (tag === "canvas") {
    tag = "img"
    Object.assign(attributes, {src: node.toDataURL(), alt: ""})
  } else if (tag === "input") {
    Object.assign(attributes, {value: node.value, disabled: ""}, node.checked && {checked: ""})
  } else if (tag === "option" && node.selected) {
    attributes.selected = ""
  } else if (tag === "button" || tag === "select") {
    attributes.disabled = ""
  }
  for (const name of ["src", "href"]) if (!/^(data:|#)/.test(attributes[name] ?? "#")) delete attributes[name]
  const open = `<${tag}${Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(value)}"`).join("")}>`
  if (EMPTY_TAGS.has(tag)) return open
  const inside = (parent) => [...parent.childNodes].map(copied).join("")
  const shadow = node.shadowRoot && `<template shadowrootmode="open">${rulesOf(node.shadowRoot)}${inside(node.shadowRoot)}</template>`
  return `${open}${shadow ?? ""}${inside(node)}</${tag}>`
}

function snapshot(content, {title, intro, python}) {
  const zoom = getComputedStyle(content).getPropertyValue("--zoom") || 1
  return `<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>${escaped(title)} · Cluster Explorer</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<body style="--zoom:${zoom};width:${content.offsetWidth}px;margin:16px auto;font:14px Roboto,system-ui,sans-serif;color:#1f2933">
<h1 style="margin:0">${escaped(title)}</h1><p>${escaped(intro)}</p>${copied(content)}
<p style="color:#5b6672">A still copy from Cluster Explorer.${python ? " This gives the same numbers:" : ""}</p>
<pre style="white-space:pre-wrap">${escaped(python)}</pre></body></html>`
}

// A picture in HTML as an SVG or PNG file, as wide as a slide unless it says otherwise.
async function pictureFile(html, name) {
  const stage = document.body.appendChild(document.createElement("div"))
  stage.style = "position:fixed;left:-9999px"
  const slide = stage.attachShadow({mode: "open"}).appendChild(document.createElement("div"))
  Object.assign(slide, {className: "slide", innerHTML: `<style>.slide { width: 1280px }</style>${html}`})
  slide.style = `box-sizing:border-box;padding:24px;font:16px/1.35 system-ui,sans-serif;--window-height:9999px`
  await Promise.allSettled([...slide.querySelectorAll("img")].map((image) => image.decode()))
  const {offsetWidth: width, offsetHeight: height} = slide
  // XML has no place for the control characters that users' text may hold.
  const content = new XMLSerializer().serializeToString(slide).replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g, " ")
  stage.remove()
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${2 * width}" height="${2 * height}" viewBox="0 0 ${width} ${height}">
<rect width="100%" height="100%" fill="#fff"/><foreignObject width="100%" height="100%">${content}</foreignObject></svg>`
  if (name.endsWith(".svg")) return new Blob([svg], {type: "image/svg+xml"})
  const image = Object.assign(new Image(), {src: `data:image/svg+xml,${encodeURIComponent(svg)}`})
  await image.decode()
  const canvas = new OffscreenCanvas(image.width, image.height)
  canvas.getContext("2d").drawImage(image, 0, 0)
  return canvas.convertToBlob()
}
