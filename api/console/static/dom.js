// Builds elements. A string is always a text node, so stored text cannot become markup.

/** h("a.row.quiet", {href}, "text", child) makes an element. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

/** svg is h for the parts of a drawing. */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function build(element, classes, rest) {
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content policy refuses a style attribute, and allows this.
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return add(element, rest);
}

/** add appends children, and skips the falsy ones so that `condition && child` works. */
export function add(element, ...children) {
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** fill replaces an element's children. */
export function fill(element, ...children) {
  element.replaceChildren();
  return add(element, children);
}
