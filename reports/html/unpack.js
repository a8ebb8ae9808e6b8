// Puts back the HTML that packing.c compressed, before the other scripts read the page.

for (const holder of document.querySelectorAll("[data-packed]")) {
  const bytes = Uint8Array.from(atob(holder.dataset.packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  holder.outerHTML = await new Response(stream).text();
}
