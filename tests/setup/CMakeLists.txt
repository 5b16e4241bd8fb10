roomcut_pytest(setup_test)
