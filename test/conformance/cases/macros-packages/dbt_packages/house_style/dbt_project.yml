name: house_style
