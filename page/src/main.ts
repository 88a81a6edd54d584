document.body.append("The views of this page are not built yet: use --json.");
