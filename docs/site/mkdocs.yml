# `./dev docs` builds this site. hooks.py supplies the pages and the navigation.
site_name: vicinal
docs_dir: assets
site_dir: ../../build/site
hooks: [hooks.py]
strict: true
validation:
  links: {anchors: warn, absolute_links: warn, unrecognized_links: warn}

theme:
  name: material
  font: false # They would come from another host.
  features: [navigation.tabs, navigation.top, search.highlight, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [site.css]
extra:
  polyfills: [iframe-worker.js]

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # GitHub's anchors

plugins:
  - offline
  - search:
      separator: '[\s\-,:.;()\[\]<>/=*&]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [../../src/python]
          options:
            allow_inspection: false
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warnings: false}
            filters: ["!^_", "^__call__$", "^__getitem__$"]
            inherited_members: true
            merge_init_into_class: true
            heading_level: 1
            line_length: 90
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
