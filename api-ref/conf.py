project = "Placement API reference"
html_title = project
html_theme = "alabaster"
html_theme_options = {"page_width": "1240px", "sidebar_width": "260px", "show_powered_by": False}
html_static_path = ["_static"]
html_extra_path = ["openapi.json"]
html_show_copyright = False
smartquotes = False
