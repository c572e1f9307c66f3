segue_program(segue-redirect)

file(GLOB templates CONFIGURE_DEPENDS pages/templates/*.html)
segue_embed(segue-redirect-core page_files ${templates})
