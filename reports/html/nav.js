// A link to each section, the charts' too.

for (const section of document.querySelectorAll("section")) {
  const link = html("a", { href: `#${section.id}` }, section.id.replaceAll("-", " "));
  document.querySelector("nav").append(link);
}
