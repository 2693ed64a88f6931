"""Using the page as a person does."""

from playwright.sync_api import expect

TOKEN = "sixteen-or-more-characters"


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def __call__(self, selector):
        return expect(self.page.locator(selector))

    def visit(self, place=""):
        self.page.goto(f"{self.url}/#token={TOKEN}&{place}")
        self.settle()
        return self

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        """In a rush, without waiting between the keys."""
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def click(self, selector, **how):
        self.page.click(selector, **how)
        self.settle()

    def paste(self, text):
        self.page.fill("#text-input", text)
        self.press("Control+Enter")

    def upload(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(".drop input").set_input_files(file)

    def download(self, selector):
        with self.page.expect_download() as started:
            self.page.click(selector)
        path = started.value.path()
        return path.rename(path.with_name(started.value.suggested_filename))

    def select(self, words):
        """Select the last place of some words in the text, which may run across marks."""
        self.page.evaluate(
            """(words) => {
                const text = document.getElementById("text");
                const point = (offset) => {
                    const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
                    while (offset > nodes.nextNode().length) offset -= nodes.currentNode.length;
                    return [nodes.currentNode, offset];
                };
                const start = text.textContent.lastIndexOf(words);
                getSelection().setBaseAndExtent(...point(start), ...point(start + words.length));
            }""",
            words,
        )


def decided(db, document_id):
    """Each mention's concepts if a curator has decided them, else None."""
    return [[link.id for link in m.links] if m.curated else None for m in db.document(document_id).mentions]
