roomcut_pytest(python_test PYTHONPATH=${PROJECT_BINARY_DIR}/python)
