// A link to each section below the first screen, the charts' too.

for (const section of document.querySelectorAll("section:not(#summary)")) {
  const link = html("a", { href: `#${section.id}` }, section.id.replaceAll("-", " "));
  document.querySelector("nav").append(link);
}
