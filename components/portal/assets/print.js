// A printed report is headed and named by the tab's title, which otherwise tells of other clients' emergencies.
let title = "";

addEventListener("beforeprint", () => {
  title = document.title;
  const month = document.querySelector("[name=month] :checked")?.textContent;
  document.title = `${document.querySelector("h1")?.textContent} · ${month}`;
});
addEventListener("afterprint", () => (document.title = title));

document.getElementById("print")?.addEventListener("click", () => print());
